#include "model/stack/version.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.h"

namespace shakedown {
namespace {

using Phase = Version::Phase;
using Operator = Specifier::Operator;

// In the order of Operator, in which a spelling stands before those that it starts with.
constexpr std::array<std::string_view, 8> kOperatorSpellings = {"===", "==", "!=", "~=", "<=", ">=", "<", ">"};

bool is_all_digits(std::string_view text) { return text.find_first_not_of("0123456789") == std::string_view::npos; }

// No digits are 0.
VersionNumber to_version_number(std::string_view digits) {
  const size_t first = digits.find_first_not_of('0');
  return first == std::string_view::npos ? VersionNumber() : VersionNumber{std::string(digits.substr(first))};
}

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
    if (c != '-' && c != '_' && c != '.') {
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

std::optional<Version> Version::parse(std::string_view text) {
  // The expression in the specification's appendix.
  static const RE2 kPattern(R"(v?(?:(\d+)!)?(\d+(?:\.\d+)*))"
                            R"((?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?)"
                            R"((?:-(\d+)|[-_.]?(post|rev|r)[-_.]?(\d*))?)"
                            R"((?:[-_.]?(dev)[-_.]?(\d*))?)"
                            R"((?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?)");
  std::string era, numbers, pre, pre_number, bare_post, post_word, post_number, dev_word, dev_number, label;
  if (!RE2::FullMatch(lower(trim(text)), kPattern, &era, &numbers, &pre, &pre_number, &bare_post, &post_word,
                      &post_number, &dev_word, &dev_number, &label))
    return std::nullopt;
  Version version{.epoch = to_version_number(era), .phase_number = to_version_number(pre_number)};
  for (const std::string_view part : split(numbers, '.')) version.release.push_back(to_version_number(part));
  if (!pre.empty()) version.phase = pre[0] == 'a' ? Phase::alpha : pre[0] == 'b' ? Phase::beta : Phase::candidate;
  if (!bare_post.empty() || !post_word.empty()) version.post = to_version_number(bare_post + post_number);
  if (!dev_word.empty()) version.dev = to_version_number(dev_number);
  label = normalize_name(label);
  for (const std::string_view part : split(label, '-')) {
    if (!part.empty())
      version.local.push_back(is_all_digits(part) ? to_version_number(part).digits : std::string(part));
  }
  return version;
}

Version Version::base() const { return {epoch, release}; }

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
      std::ranges::find_if(kOperatorSpellings, [&](std::string_view each) { return text.starts_with(each); });
  if (spelling == kOperatorSpellings.end()) return std::nullopt;
  Specifier clause;
  clause.op = static_cast<Operator>(spelling - kOperatorSpellings.begin());
  text = trim(text.substr(spelling->size()));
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

std::string Specifier::to_string() const { return std::string(kOperatorSpellings.at(static_cast<size_t>(op))) + text; }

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
