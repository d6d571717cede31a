// Which names suggest that their value is a credential.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace shakedown::protocol {

// HF_TOKEN, PGPASSWORD and api-key do; MAX_TOKENS, TOKENIZER_PATH and NCCL_IB_PKEY do not.
inline bool names_a_credential(std::string_view name) {
  // "_" stands for the start or the end of a word.
  static constexpr std::array kMarks = {"TOKEN", "SECRET", "PASSW",  "PASSPHRASE", "CREDENTIAL",
                                        "JWT",   "AUTH",   "APIKEY", "ACCESSKEY",  "_KEY"};
  static constexpr auto kHarmless = std::to_array<std::string_view>({"TOKENS_", "TOKENIZ", "AUTHOR_", "KEYWORD"});
  std::string words = "_";
  for (const char c : name) {
    const char capital = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    words += capital >= 'A' && capital <= 'Z' ? capital : '_';
  }
  words += '_';
  for (const std::string_view word : kHarmless) {
    for (size_t at = words.find(word); at != std::string::npos; at = words.find(word))
      words.replace(at, word.size(), "_");
  }
  return std::ranges::any_of(kMarks, [&](const char* mark) { return words.find(mark) != std::string::npos; });
}

}  // namespace shakedown::protocol
