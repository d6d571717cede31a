// Holds each package's requirements, and those of the extras that others ask of it, against what is installed.
#include <algorithm>
#include <set>

#include "base/text.h"
#include "stack/check/checks.h"

namespace shakedown::stack {
namespace {

struct Demand {
  const InstalledPackage* by;
  const Requirement* requirement;
  std::string extra;
  bool certain;  // false if its marker could not be decided

  std::string describe() const {
    const std::string asker = extra.empty() ? by->label() : fmt::format("{}[{}] {}", by->name, extra, by->version);
    return fmt::format("{} requires {}", asker, requirement->to_string());
  }
};

std::vector<Demand> collect_demands(const CheckContext& context) {
  std::vector<std::pair<const InstalledPackage*, std::string>> wanted;
  wanted.reserve(context.inventory.packages.size());
  for (const InstalledPackage& package : context.inventory.packages) wanted.emplace_back(&package, "");
  std::vector<Demand> demands;
  std::set<const Requirement*> taken;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const auto [package, extra] = wanted[i];
    for (const Requirement& requirement : package->requirements) {
      const auto applies = requirement.applies(context.markers, extra);
      if (applies == false || !taken.insert(&requirement).second) continue;
      demands.push_back({package, &requirement, extra, applies.has_value()});
      if (!applies || !package->follows_metadata()) continue;
      for (const InstalledPackage* provider : context.inventory.named(requirement.name)) {
        for (const std::string& asked : requirement.extras) wanted.emplace_back(provider, asked);
      }
    }
  }
  return demands;
}

// If any version meets both, then one at or just above a version that either names does, or else the very first.
bool can_both_hold(const SpecifierSet& left, const SpecifierSet& right) {
  std::vector<std::string> trials{"0"};
  for (const SpecifierSet* set : {&left, &right}) {
    for (const Specifier& clause : set->clauses) {
      if (clause.op == Specifier::Operator::identical) {
        trials.push_back(clause.text);
        continue;
      }
      const std::string base = clause.version.base().to_string();
      trials.insert(trials.end(), {clause.version.to_string(), base, base + ".0.0.0.1"});
      Version next = clause.version.base();
      next.release.back().digits = std::to_string(parse_int(next.release.back().digits).value_or(0) + uint64_t{1});
      trials.push_back(next.to_string());
    }
  }
  return std::ranges::any_of(trials,
                             [&](const std::string& trial) { return left.contains(trial) && right.contains(trial); });
}

// Such as a fork under another name, or a folder copied in by hand.
bool has_module_named(const CheckContext& context, const std::string& name) {
  return std::ranges::any_of(context.inventory.python.search_path(), [&](const std::string& folder) {
    const std::string module = folder + "/" + replace_all(name, "-", "_");
    return context.files.is_file(module + "/__init__.py") || context.files.is_file(module + ".py");
  });
}

bool is_overridden(const CheckContext& context, const std::string& name) {
  return std::ranges::any_of(context.options.overridden,
                             [&](const auto& other) { return normalize_name(other) == name; });
}

void report_absent(CheckContext& context, const Demand& demand) {
  const std::string& name = demand.requirement->name;
  const bool importable = has_module_named(context, name);
  context.add(!importable && demand.by->follows_metadata() && !is_overridden(context, name), "missing-requirement",
              Cause::missing_module, *demand.by, demand.describe() + ", which is not installed.",
              {importable ? "A module of that name is there, from another source."
                          : fmt::format("Install {}.", demand.requirement->to_string())});
}

void report_unsatisfied(CheckContext& context, const Demand& demand, const InstalledPackage& installed,
                        const std::vector<Demand>& demands) {
  const Requirement& requirement = *demand.requirement;
  const auto rival = std::ranges::find_if(demands, [&](const Demand& other) {
    return other.certain && other.requirement->name == requirement.name &&
           !can_both_hold(other.requirement->versions, requirement.versions);
  });
  const bool overridden = is_overridden(context, requirement.name);
  std::string advice = fmt::format("Install {}, or another release of {}.", requirement.to_string(), demand.by->name);
  if (rival != demands.end()) advice = fmt::format("No version can satisfy all: {}.", rival->describe());
  if (overridden) advice = "The stack overrides this requirement.";
  context.add(demand.certain && demand.by->follows_metadata() && !overridden, "unsatisfied-requirement",
              Cause::version_conflict, *demand.by,
              fmt::format("{}, but {} is installed.", demand.describe(), installed.label()), {advice});
}

void check_python_version(CheckContext& context, const InstalledPackage& package) {
  const auto python = context.markers.find("python_full_version");
  if (python == context.markers.end() || package.requires_python.contains(python->second)) return;
  // uv installs past an upper bound, on the ground that most are guesses.
  const bool too_old = std::ranges::any_of(package.requires_python.clauses, [&](const Specifier& clause) {
    return !clause.contains(python->second) && Version::parse(python->second) < clause.version;
  });
  context.add(too_old, "python-version", Cause::version_conflict, package,
              fmt::format("{} requires Python {}, but this is Python {}.", package.label(),
                          package.requires_python.to_string(), context.inventory.python.version));
}

}  // namespace

void check_requirements(CheckContext& context) {
  for (const InstalledPackage& package : context.inventory.packages) check_python_version(context, package);
  const std::vector<Demand> demands = collect_demands(context);
  for (const Demand& demand : demands) {
    const auto providers = context.inventory.providers(demand.requirement->name, context.rules);
    // A version that cannot be read has its own finding.
    const auto satisfies = [&](const InstalledPackage* package) {
      return demand.requirement->versions.contains(package->version) || !Version::parse(package->version);
    };
    if (providers.empty()) {
      if (demand.certain) report_absent(context, demand);
    } else if (std::ranges::none_of(providers, satisfies)) {
      report_unsatisfied(context, demand, *providers.front(), demands);
    }
  }
}

}  // namespace shakedown::stack
