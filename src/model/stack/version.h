// Python packages' names, versions and version specifiers (PEP 503 and PEP 440).
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

// "Flax_Nightly" and "flax.nightly" are both "flax-nightly".
std::string normalize_name(std::string_view name);

// A whole number of any length.
struct VersionNumber {
  std::string digits = "0";  // with no leading zero

  bool operator==(const VersionNumber&) const = default;
  std::strong_ordering operator<=>(const VersionNumber& other) const;
};

struct Version {
  enum class Phase { alpha, beta, candidate, final };

  VersionNumber epoch;
  std::vector<VersionNumber> release;
  Phase phase = Phase::final;
  VersionNumber phase_number;
  std::optional<VersionNumber> post;
  std::optional<VersionNumber> dev;
  std::vector<std::string> local;

  static std::optional<Version> parse(std::string_view text);

  bool is_prerelease() const { return phase != Phase::final || dev.has_value(); }
  // The epoch and the release alone: 1.2 for 1.2rc1+cpu.
  Version base() const;
  Version without_local() const;
  // The normal form.
  std::string to_string() const;

  std::weak_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }
};

// One clause, such as ">=1.2" or "==0.7.*". A pre-release is matched like any other version, as is right for what is
// already installed.
struct Specifier {
  enum class Operator { identical, equal, not_equal, compatible, at_most, at_least, below, above };

  Operator op = Operator::equal;
  std::string text;  // after the operator, as written
  Version version;   // unset for `identical`
  bool wildcard = false;

  static std::optional<Specifier> parse(std::string_view text);

  // Text that is no version matches only `===`.
  bool contains(std::string_view candidate) const;
  std::string to_string() const;
};

// Clauses that must all hold, such as ">=1.2,<2". With no clause, everything matches.
struct SpecifierSet {
  std::vector<Specifier> clauses;

  static std::optional<SpecifierSet> parse(std::string_view text);

  bool contains(std::string_view candidate) const;
  std::string to_string() const;
};

}  // namespace shakedown
