#include "stack/check/check.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "stack/check/checks.h"

namespace shakedown::stack {
namespace {

void check_installation(CheckContext& context) {
  for (const InstalledPackage& package : context.inventory.packages) {
    for (const std::string& damage : package.damage) {
      context.add(false, "damaged-metadata", Cause::build_failure, package,
                  fmt::format("The {} of {} {}.", file_name_of(package.metadata), package.name, damage),
                  {"Not all of its requirements could be checked. Install it again."});
    }
    for (const std::string& link : package.link_loops) {
      context.add(false, {.rule = "symlink-loop",
                          .cause = Cause::build_failure,
                          .package = package.name,
                          .file = link,
                          .summary = fmt::format("{} is a loop of symbolic links, and was not followed.", link),
                          .details = {"Remove the link, or install the package again."}});
    }
  }
}

bool waives(const std::string& waiver, const StackFinding& finding) {
  const size_t colon = waiver.find(':');
  if (colon != std::string::npos) {
    return glob_matches(waiver.substr(0, colon), finding.rule) && waives(waiver.substr(colon + 1), finding);
  }
  const std::string file(file_name_of(finding.file));
  return glob_matches(normalize_name(waiver), finding.package) || waiver == finding.rule ||
         waiver == name_of(finding.cause) || (!file.empty() && glob_matches(waiver, file));
}

void apply_waivers(const std::vector<std::string>& waivers, StackCheckResult& result) {
  for (const std::string& waiver : waivers) {
    const auto applies = [&](const StackFinding& finding) { return waives(waiver, finding); };
    for (std::vector<StackFinding>* findings : {&result.problems, &result.warnings}) {
      std::ranges::copy_if(*findings, std::back_inserter(result.waived), applies);
      std::erase_if(*findings, applies);
    }
  }
  for (const std::string& waiver : waivers) {
    if (std::ranges::any_of(result.waived, [&](const StackFinding& finding) { return waives(waiver, finding); }))
      continue;
    result.warnings.push_back({.rule = "unused-waiver",
                               .cause = Cause::version_conflict,
                               .summary = fmt::format("The waiver \"{}\" matches no finding.", waiver),
                               .details = {"Remove it, so that it does not hide a later one."}});
  }
}

}  // namespace

StackCheckResult check_stack(const fs::path& folder, const CheckOptions& options) {
  if (!options.root.empty() && !fs::is_directory(options.root)) reject("there is no folder {}", options.root.string());
  const CheckRules rules = CheckRules::load(options.rule_files);
  RootFs files(options.root);
  const Inventory inventory = Inventory::take(files, find_environment(files, folder, options.env));
  const auto library_path = options.env.find("LD_LIBRARY_PATH");
  Loader loader(files, inventory.python.interpreter, library_path == options.env.end() ? "" : library_path->second);

  CheckContext context{files, loader, inventory, rules, options, inventory.python.marker_values(loader.machine())};
  check_libraries(context);
  check_shared_files(context);
  check_families(context);
  check_requirements(context);
  check_installation(context);

  StackCheckResult& result = context.result;
  apply_waivers(options.waivers, result);
  result.python = inventory.python.version;
  result.packages = std::ranges::count_if(inventory.packages, &InstalledPackage::has_metadata);
  return std::move(result);
}

}  // namespace shakedown::stack
