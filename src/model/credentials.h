// Passwords and tokens in URLs, which must not reach a lock, a log or the store.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

// Takes `user:password@` and `token@` out of every web URL in the text, and the values of query parameters that look
// like secrets. One that only names a variable, as in `user:${TOKEN}@`, stays.
std::string without_credentials(std::string_view text);
// The passwords and tokens that without_credentials() takes out.
std::vector<std::string> credentials_in(std::string_view text);

}  // namespace shakedown
