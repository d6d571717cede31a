// Replaces secrets with "***" in a stream that may be cut anywhere.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shakedown::protocol {

class Masker {
 public:
  // Each line of a secret of several lines is masked by itself as well.
  explicit Masker(const std::vector<std::string>& values);
  // For the values that these variables have in this process.
  static Masker of_variables(const std::vector<std::string>& names);

  // The same for UTF-16 text of either byte order. It finds only the secrets that are ASCII.
  Masker for_utf16() const;

  bool found_any() const { return found_any_; }
  bool empty() const { return secrets_.empty(); }
  // Holds back an ending that may be the start of a secret.
  std::string feed(std::string_view bytes);
  std::string finish();
  std::string mask(std::string_view text) const;

 private:
  size_t undecided_from(std::string_view text, size_t start) const;
  std::string take(bool last);

  std::vector<std::string> secrets_;  // longest first
  std::string held_;
  std::string stars_ = "***";
  bool found_any_ = false;
};

}  // namespace shakedown::protocol
