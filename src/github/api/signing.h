// The signature on GitHub's webhooks, and the one by which an App says who it is.
#pragma once

#include <string>
#include <string_view>

#include "base/time.h"

namespace shakedown::github {

// `header` is X-Hub-Signature-256. Takes the same time wherever it differs. Nothing is signed by an empty secret.
bool is_signed(std::string_view secret, std::string_view body, std::string_view header);

// A JSON Web Token, good for nine minutes. Rejects a key that is no private RSA key in PEM.
std::string app_token(const std::string& app_id, std::string_view key, Time now);

}  // namespace shakedown::github
