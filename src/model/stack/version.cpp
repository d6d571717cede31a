#include "model/stack/version.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.h"

namespace shakedown {
namespace {

using Phase = Version::Phase;
using Operator = Specifier::Operator;

// Longer spellings stand before those that they start with, in both tables.
constexpr std::array<std::pair<std::string_view, Phase>, 8> kPhaseSpellings{{{"alpha", Phase::alpha},
                                                                             {"a", Phase::alpha},
                                                                             {"beta", Phase::beta},
                                                                             {"b", Phase::beta},
                                                                             {"preview", Phase::candidate},
                                                                             {"pre", Phase::candidate},
                                                                             {"rc", Phase::candidate},
                                                                             {"c", Phase::candidate}}};
constexpr std::array<std::pair<std::string_view, Operator>, 8> kOperatorSpellings{{{"===", Operator::identical},
                                                                                   {"==", Operator::equal},
                                                                                   {"!=", Operator::not_equal},
                                                                                   {"~=", Operator::compatible},
                                                                                   {"<=", Operator::at_most},
                                                                                   {">=", Operator::at_least},
                                                                                   {"<", Operator::below},
                                                                                   {">", Operator::above}}};
constexpr std::string_view kVersionDigits = "0123456789";

bool is_name_separator(char c) { return c == '-' || c == '_' || c == '.'; }
bool is_all_digits(std::string_view text) { return text.find_first_not_of(kVersionDigits) == std::string_view::npos; }

VersionNumber to_version_number(std::string_view digits) {
  return {std::string(digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1)))};
}

class VersionReader {
 public:
  explicit VersionReader(std::string_view text) : rest_(text) {}

  std::optional<Version> read() {
    Version version;
    take("v");
    if (!read_release(version)) return std::nullopt;
    for (const auto& [spelling, phase] : kPhaseSpellings) {
      if (const auto number = labelled(spelling)) {
        version.phase = phase;
        version.phase_number = *number;
        break;
      }
    }
    version.post = number_after("-");
    for (const std::string_view label : {"post", "rev", "r"}) {
      if (!version.post) version.post = labelled(label);
    }
    version.dev = labelled("dev");
    if (take("+") && !read_local(version)) return std::nullopt;
    return rest_.empty() ? std::optional(version) : std::nullopt;
  }

 private:
  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool take_separator() { return take("-") || take("_") || take("."); }

  std::string_view take_any_of(std::string_view characters) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::optional<VersionNumber> number_after(std::string_view prefix) {
    const std::string_view start = rest_;
    if (const std::string_view digits = take(prefix) ? take_any_of(kVersionDigits) : ""; !digits.empty()) {
      return to_version_number(digits);
    }
    rest_ = start;
    return std::nullopt;
  }

  // ".dev1", "-dev", "dev_1".
  std::optional<VersionNumber> labelled(std::string_view label) {
    const std::string_view start = rest_;
    take_separator();
    if (!take(label)) {
      rest_ = start;
      return std::nullopt;
    }
    take_separator();
    return number_after("").value_or(VersionNumber{});
  }

  bool read_release(Version& version) {
    auto number = number_after("");
    if (number && take("!")) {
      version.epoch = *number;
      number = number_after("");
    }
    for (; number; number = number_after(".")) version.release.push_back(*number);
    return !version.release.empty();
  }

  bool read_local(Version& version) {
    for (bool more = true; more; more = take_separator()) {
      const std::string_view part = take_any_of("abcdefghijklmnopqrstuvwxyz0123456789");
      if (part.empty()) return false;
      version.local.push_back(is_all_digits(part) ? to_version_number(part).digits : std::string(part));
    }
    return true;
  }

  std::string_view rest_;
};

VersionNumber release_part(const Version& version, size_t index) {
  return index < version.release.size() ? version.release[index] : VersionNumber{};
}

// Compares the epochs and the first `parts` numbers of the releases.
std::strong_ordering compare_releases(const Version& left, const Version& right, size_t parts) {
  auto order = left.epoch <=> right.epoch;
  for (size_t i = 0; i < parts && std::is_eq(order); ++i) order = release_part(left, i) <=> release_part(right, i);
  return order;
}

auto suffix_key(const Version& version) {
  // 1.0.dev1 comes before 1.0a1.
  const bool only_dev = version.phase == Phase::final && !version.post && version.dev;
  return std::tuple(!only_dev, version.phase, version.phase_number, version.post, !version.dev, version.dev);
}

std::strong_ordering compare_local_parts(const std::string& left, const std::string& right) {
  const bool numeric = is_all_digits(left);
  if (numeric != is_all_digits(right)) return numeric ? std::strong_ordering::greater : std::strong_ordering::less;
  return numeric ? VersionNumber{left} <=> VersionNumber{right} : left <=> right;
}

bool matches_equal(const Specifier& clause, const Version& candidate) {
  if (clause.wildcard) return std::is_eq(compare_releases(candidate, clause.version, clause.version.release.size()));
  return (clause.version.local.empty() ? candidate.without_local() : candidate) == clause.version;
}

// "<2" does not admit 2rc1.
bool matches_below(Version limit, const Version& candidate) {
  if (!limit.is_prerelease()) limit.dev = VersionNumber{};
  return candidate < limit;
}

// ">2" admits neither 2.post1 nor 2+cpu.
bool matches_above(const Version& limit, const Version& candidate) {
  Version plain = candidate.without_local();
  if (plain.post && !limit.post && !limit.dev) plain.post = plain.dev = std::nullopt;
  return plain > limit;
}

}  // namespace

std::string normalize_name(std::string_view name) {
  std::string normal;
  for (const char c : lower(name)) {
    if (!is_name_separator(c)) {
      normal += c;
    } else if (!normal.ends_with('-')) {
      normal += '-';
    }
  }
  return normal;
}

std::strong_ordering VersionNumber::operator<=>(const VersionNumber& other) const {
  return digits.size() == other.digits.size() ? digits <=> other.digits : digits.size() <=> other.digits.size();
}

std::optional<Version> Version::parse(std::string_view text) { return VersionReader(lower(trim(text))).read(); }

Version Version::base() const {
  Version version;
  version.epoch = epoch;
  version.release = release;
  return version;
}

Version Version::without_local() const {
  Version version = *this;
  version.local.clear();
  return version;
}

std::string Version::to_string() const {
  std::string text = epoch.digits == "0" ? "" : epoch.digits + "!";
  for (size_t i = 0; i < release.size(); ++i) text += (i == 0 ? "" : ".") + release[i].digits;
  if (phase != Phase::final) text += std::array{"a", "b", "rc"}.at(static_cast<size_t>(phase)) + phase_number.digits;
  if (post) text += ".post" + post->digits;
  if (dev) text += ".dev" + dev->digits;
  if (!local.empty()) text += "+" + join(local, ".");
  return text;
}

std::weak_ordering Version::operator<=>(const Version& other) const {
  const size_t parts = std::max(release.size(), other.release.size());
  if (const auto order = compare_releases(*this, other, parts); std::is_neq(order)) return order;
  if (const auto order = suffix_key(*this) <=> suffix_key(other); std::is_neq(order)) return order;
  return std::lexicographical_compare_three_way(local.begin(), local.end(), other.local.begin(), other.local.end(),
                                                compare_local_parts);
}

std::optional<Specifier> Specifier::parse(std::string_view text) {
  text = trim(text);
  const auto* spelling =
      std::ranges::find_if(kOperatorSpellings, [&](const auto& entry) { return text.starts_with(entry.first); });
  if (spelling == kOperatorSpellings.end()) return std::nullopt;
  Specifier clause;
  clause.op = spelling->second;
  text = trim(text.substr(spelling->first.size()));
  clause.text = text;
  if (text.empty() || text.find_first_of(" \t\r\n;)") != std::string_view::npos) return std::nullopt;
  if (clause.op == Operator::identical) return clause;

  const bool equality = clause.op == Operator::equal || clause.op == Operator::not_equal;
  clause.wildcard = equality && text.ends_with(".*");
  const auto version = Version::parse(text.substr(0, text.size() - (clause.wildcard ? 2 : 0)));
  if (!version) return std::nullopt;
  if (clause.wildcard && *version != version->base()) return std::nullopt;
  if (!equality && !version->local.empty()) return std::nullopt;
  if (clause.op == Operator::compatible && version->release.size() < 2) return std::nullopt;
  clause.version = *version;
  return clause;
}

bool Specifier::contains(std::string_view candidate) const {
  if (op == Operator::identical) return lower(candidate) == lower(text);
  const auto parsed = Version::parse(candidate);
  if (!parsed) return false;
  switch (op) {
    case Operator::not_equal:
      return !matches_equal(*this, *parsed);
    case Operator::compatible:
      return *parsed >= version && std::is_eq(compare_releases(*parsed, version, version.release.size() - 1));
    case Operator::at_most:
      return parsed->without_local() <= version;
    case Operator::at_least:
      return *parsed >= version;
    case Operator::below:
      return matches_below(version, *parsed);
    case Operator::above:
      return matches_above(version, *parsed);
    default:
      return matches_equal(*this, *parsed);
  }
}

std::string Specifier::to_string() const {
  const auto* spelling =
      std::ranges::find_if(kOperatorSpellings, [&](const auto& entry) { return entry.second == op; });
  return std::string(spelling->first) + text;
}

std::optional<SpecifierSet> SpecifierSet::parse(std::string_view text) {
  SpecifierSet set;
  for (const std::string_view part : split(text, ',')) {
    if (trim(part).empty()) continue;
    auto clause = Specifier::parse(part);
    if (!clause) return std::nullopt;
    set.clauses.push_back(std::move(*clause));
  }
  return set;
}

bool SpecifierSet::contains(std::string_view candidate) const {
  return std::ranges::all_of(clauses, [&](const Specifier& clause) { return clause.contains(candidate); });
}

std::string SpecifierSet::to_string() const {
  std::vector<std::string> parts;
  parts.reserve(clauses.size());
  for (const Specifier& clause : clauses) parts.push_back(clause.to_string());
  return join(parts, ",");
}

}  // namespace shakedown
