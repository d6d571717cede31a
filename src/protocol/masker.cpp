#include "protocol/masker.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace shakedown::protocol {
namespace {

std::string_view without_space(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

}  // namespace

Masker::Masker(const std::vector<std::string>& values) {
  // A JSON key file has lines such as "{", which are no secret and are in every log.
  constexpr size_t kShortestLine = 8;
  for (const std::string& value : values) {
    std::string_view rest = without_space(value);
    if (!rest.empty()) secrets_.emplace_back(rest);
    if (rest.find('\n') == std::string_view::npos) continue;
    while (!rest.empty()) {
      const size_t end = std::min(rest.find('\n'), rest.size());
      if (const auto line = without_space(rest.substr(0, end)); line.size() >= kShortestLine)
        secrets_.emplace_back(line);
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  std::ranges::sort(secrets_, std::greater(), [](const std::string& secret) { return secret.size(); });
}

Masker Masker::of_variables(const std::vector<std::string>& names) {
  std::vector<std::string> values;
  for (const std::string& name : names) {
    if (const char* value = std::getenv(name.c_str())) values.emplace_back(value);
  }
  return Masker(values);
}

Masker Masker::for_utf16() const {
  // The zero that comes first in one byte order and last in the other stays where it is.
  const auto widen = [](std::string& text) {
    std::string wide;
    for (const char letter : text) wide.append(wide.empty() ? 0 : 1, '\0').push_back(letter);
    text = std::move(wide);
  };
  Masker wide = *this;
  std::ranges::for_each(wide.secrets_, widen);
  widen(wide.stars_);
  return wide;
}

std::string Masker::feed(std::string_view bytes) {
  held_ += bytes;
  return take(false);
}

std::string Masker::finish() { return take(true); }

std::string Masker::mask(std::string_view text) const {
  Masker copy = *this;
  copy.held_ = text;
  return copy.finish();
}

// The first position from which the rest of `text` could still grow into a secret.
size_t Masker::undecided_from(std::string_view text, size_t start) const {
  const size_t longest = secrets_.empty() ? 0 : secrets_[0].size();
  for (size_t at = std::max(start, text.size() - std::min(text.size(), longest)); at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const auto grows = [&](const std::string& secret) {
      return secret.size() > rest.size() && secret.starts_with(rest);
    };
    if (std::ranges::any_of(secrets_, grows)) return at;
  }
  return text.size();
}

std::string Masker::take(bool last) {
  std::vector<size_t> next;
  next.reserve(secrets_.size());
  for (const std::string& secret : secrets_) next.push_back(held_.find(secret));
  std::string masked;
  size_t done = 0;
  size_t limit = last ? held_.size() : undecided_from(held_, 0);
  while (true) {
    const auto first = std::ranges::min_element(next);
    if (first == next.end() || *first >= limit) break;
    masked.append(held_, done, *first - done).append(stars_);
    found_any_ = true;
    done = *first + secrets_[first - next.begin()].size();
    if (done > limit) limit = undecided_from(held_, done);
    for (size_t i = 0; i < next.size(); ++i) {
      if (next[i] < done) next[i] = held_.find(secrets_[i], done);
    }
  }
  masked.append(held_, done, limit - done);
  held_.erase(0, limit);
  return masked;
}

}  // namespace shakedown::protocol
