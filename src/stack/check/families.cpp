// Applies the rules on packages whose versions belong together, such as jax, jaxlib, their plug-ins and libtpu.
#include <algorithm>

#include "base/text.h"
#include "stack/check/checks.h"

namespace shakedown::stack {
namespace {

using Relation = FamilyRule::Relation;

struct Breach {
  std::string text;
  bool definite = true;
};

// Whether only the last number differs, and by no more than `most`.
bool lags_by_at_most(Version version, const Version& pin, int64_t most) {
  version.release.resize(pin.release.size());
  const auto own = parse_int(version.release.back().digits);
  const auto pinned = parse_int(pin.release.back().digits);
  version.release.back() = pin.release.back();
  return version == pin && own && pinned && *pinned - *own <= most;
}

std::optional<Breach> breach_of_pin(const CheckContext& context, const FamilyRule& rule,
                                    const InstalledPackage& package, const InstalledPackage& other) {
  const Version version = Version::parse(package.version)->base();
  for (const Requirement& pin : other.requirements) {
    const bool of_extra = rule.extra.empty() || pin.applies(context.markers, "") == false;
    if (pin.name != package.name || !of_extra || pin.applies(context.markers, rule.extra) != true) continue;
    for (const Specifier& clause : pin.versions.clauses) {
      if (clause.contains(package.version) || clause.contains(version.to_string())) continue;
      const Version pinned = clause.version.base();
      const bool older = version < pinned;
      if (!older && rule.newer_is_fine) continue;
      return Breach{fmt::format("is {} than what {} was released for ({})", older ? "older" : "newer", other.label(),
                                pin.to_string()),
                    older && !lags_by_at_most(version, pinned, rule.may_lag)};
    }
  }
  return std::nullopt;
}

std::optional<Breach> breach_of(const CheckContext& context, const FamilyRule& rule, const InstalledPackage& package,
                                const InstalledPackage& other) {
  if (rule.relation == Relation::not_with) return Breach{"is installed beside " + other.label()};
  const auto own = Version::parse(package.version);
  const auto others = Version::parse(other.version);
  if (!own || !others) return std::nullopt;
  if (rule.relation == Relation::pinned_by) return breach_of_pin(context, rule, package, other);
  if (rule.relation == Relation::not_newer_than && own->base() > others->base()) {
    return Breach{"is newer than " + other.label()};
  }
  if (rule.relation == Relation::same_release_as && own->base() != others->base()) {
    return Breach{"is not of the same release as " + other.label()};
  }
  return std::nullopt;
}

void check_presence(CheckContext& context, const FamilyRule& rule, const InstalledPackage& other) {
  // The requirements' own check speaks for a package that says what it needs.
  const bool declared = std::ranges::any_of(other.requirements, [&](const Requirement& requirement) {
    return requirement.name == rule.package && !requirement.marker;
  });
  const auto& packages = context.inventory.packages;
  if (declared || std::ranges::any_of(packages, [&](const auto& one) { return glob_matches(rule.package, one.name); }))
    return;
  context.add(!rule.doubtful, "family", Cause::missing_module, other,
              fmt::format("{} is installed without {}.", other.label(), rule.package), {rule.why});
}

}  // namespace

void check_families(CheckContext& context) {
  for (const auto& [name, rule] : context.rules.families) {
    // With stale metadata beside the real one, there is no telling which version is meant.
    const auto others = context.inventory.named(rule.other);
    if (others.size() != 1) continue;
    if (rule.relation == Relation::needed_by) check_presence(context, rule, *others.front());
    for (const InstalledPackage& package : context.inventory.packages) {
      if (!glob_matches(rule.package, package.name) || context.inventory.named(package.name).size() != 1) continue;
      const auto breach = breach_of(context, rule, package, *others.front());
      if (!breach) continue;
      context.add(breach->definite && !rule.doubtful, "family", Cause::version_conflict, package,
                  fmt::format("{} {}.", package.label(), breach->text), {rule.why});
    }
  }
}

}  // namespace shakedown::stack
