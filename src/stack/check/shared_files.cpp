// Finds distributions that were installed over each other.
#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "stack/check/checks.h"

namespace shakedown::stack {
namespace {

struct Overlap {
  const InstalledPackage* first;
  const InstalledPackage* second;
  std::vector<std::string> paths{};
  bool differs = false;  // in some file's content, as far as the records tell
};

bool is_importable_code(const CheckContext& context, const InstalledPackage& package, const std::string& path) {
  if (!path.starts_with(package.site + "/") || !(path.ends_with(".py") || contains(file_name_of(path), ".so")))
    return false;
  return !matches_any(context.rules.harmless_overlaps, std::string_view(path).substr(package.site.size() + 1));
}

// The parts of a namespace package each bring its __init__.py, which is empty or only extends the path.
bool only_marks_namespace(const CheckContext& context, const std::string& path) {
  if (file_name_of(path) != "__init__.py") return false;
  const std::string text = context.files.read(path).value_or("");
  const auto is_blank = [](std::string_view line) { return trim(line).empty() || trim(line).starts_with('#'); };
  return contains(text, "extend_path") || contains(text, "declare_namespace") ||
         std::ranges::all_of(split_lines(text), is_blank);
}

std::vector<Overlap> find_overlaps(const CheckContext& context) {
  std::unordered_map<std::string_view, std::pair<const InstalledPackage*, const RecordedFile*>> owners;
  std::vector<Overlap> overlaps;
  for (const InstalledPackage& package : context.inventory.packages) {
    for (const RecordedFile& file : package.record) {
      const auto [owner, earlier] = owners.try_emplace(file.path, &package, &file).first->second;
      if (owner->name == package.name || !is_importable_code(context, package, file.path)) continue;
      const Overlap pair{owner, &package};
      auto overlap = std::ranges::find_if(
          overlaps, [&](const Overlap& known) { return known.first == pair.first && known.second == pair.second; });
      if (overlap == overlaps.end()) overlap = overlaps.insert(overlap, pair);
      overlap->paths.push_back(file.path);
      overlap->differs = overlap->differs || file.hash.empty() || file.hash != earlier->hash;
    }
  }
  return overlaps;
}

void report_overlap(CheckContext& context, const Overlap& overlap) {
  const auto is_marker = [&](const std::string& path) { return only_marks_namespace(context, path); };
  const bool rivals = std::ranges::count(context.rules.stand_ins_for(overlap.first->name), overlap.second->name) > 0;
  if (!rivals && (!overlap.differs || std::ranges::all_of(overlap.paths, is_marker))) return;
  const std::string& example = *std::ranges::min_element(overlap.paths, {}, &std::string::size);
  const bool other_release = overlap.first->version != overlap.second->version;
  context.add(
      (overlap.differs || other_release) && overlap.first->follows_metadata() && overlap.second->follows_metadata(),
      {.rule = "shared-files",
       .cause = Cause::version_conflict,
       .package = overlap.second->name,
       .file = example,
       .summary =
           fmt::format("{} and {} both own {} of code, such as {}.", overlap.first->label(), overlap.second->label(),
                       count_of(overlap.paths.size(), "file"), example.substr(overlap.second->site.size() + 1)),
       .details = {"The one installed last overwrote the other. Uninstall both, then install only one."}});
}

void report_duplicates(CheckContext& context, const InstalledPackage& package) {
  const auto namesakes = context.inventory.named(package.name);
  if (namesakes.empty() || Version::parse(namesakes.front()->version) == Version::parse(package.version)) return;
  if (!package.has_metadata()) return;
  context.add(
      false, "installed-twice", Cause::version_conflict, package,
      fmt::format("{} is installed as both {} and {}.", package.name, namesakes.front()->version, package.version),
      {"Uninstall it until none is left, then install it again."});
}

}  // namespace

void check_shared_files(CheckContext& context) {
  for (const Overlap& overlap : find_overlaps(context)) report_overlap(context, overlap);
  for (const InstalledPackage& package : context.inventory.packages) report_duplicates(context, package);
}

}  // namespace shakedown::stack
