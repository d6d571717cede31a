// Enums that have a word for each value. One gets them from a function beside it: `constexpr auto words_of(Enum)`.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

template <typename Enum>
concept Worded = requires(Enum value) { words_of(value); };

// In the order of the values.
constexpr auto enum_words(auto... words) { return std::array{std::string_view(words)...}; }

template <Worded Enum>
constexpr std::string_view name_of(Enum value) {
  return words_of(value).at(static_cast<size_t>(value));
}

template <Worded Enum>
std::optional<Enum> enum_named(std::string_view word) {
  constexpr auto kWords = words_of(Enum());
  const auto* found = std::ranges::find(kWords, word);
  return found == kWords.end() ? std::nullopt : std::optional(static_cast<Enum>(found - kWords.begin()));
}

// The words from one value to another, for a message or a choice.
template <Worded Enum>
std::vector<std::string> names_from(Enum first, Enum last) {
  constexpr auto kWords = words_of(Enum());
  return {kWords.begin() + static_cast<size_t>(first), kWords.begin() + static_cast<size_t>(last) + 1};
}

}  // namespace shakedown
