#include "report/stack.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/escape.h"
#include "base/json.h"
#include "base/json_parts.h"
#include "base/text.h"
#include "model/pathways.h"

namespace shakedown::report {
namespace {

constexpr size_t kLongestStackSentence = 700;

std::string stack_finding_text(const StackFinding& finding, const std::string& heading, const Terminal& terminal) {
  std::string text = fmt::format("{} {}\n", heading, terminal.paint(Ink::bold, printable_line(finding.name())));
  text += "  " + printable_line(finding.summary, kLongestStackSentence) + "\n";
  for (const std::string& detail : finding.details) text += "  " + printable_line(detail, kLongestStackSentence) + "\n";
  for (const auto& [label, value] : {std::pair("file  ", finding.file), std::pair("symbol", finding.symbol)}) {
    if (value.empty()) continue;
    text += terminal.paint(Ink::dim, fmt::format("  {} {}", label, printable_line(value, value.size() + 1))) + "\n";
  }
  return text;
}

std::string stack_findings_text(const std::vector<StackFinding>& findings, const std::string& heading, bool all,
                                const Terminal& terminal) {
  std::string text;
  std::set<std::string> explained;
  for (const StackFinding& finding : findings) {
    // A mismatch often breaks dozens of a package's libraries for one reason.
    const bool of_library = contains(fs::path(finding.file).filename().string(), ".so");
    const bool fold = !all && of_library;
    if (fold && !explained.insert(finding.name()).second) continue;
    text += stack_finding_text(finding, heading, terminal);
    const size_t alike = std::ranges::count(findings, finding.name(), &StackFinding::name);
    if (fold && alike > 1) text += fmt::format("  {} more of this kind; --all shows them.\n", alike - 1);
    text += "\n";
  }
  return text;
}

}  // namespace

std::string stack_check_text(const StackCheckResult& result, bool all, const Terminal& terminal) {
  std::string text = stack_findings_text(result.problems, terminal.paint(Ink::red, "problem"), all, terminal) +
                     stack_findings_text(result.warnings, terminal.paint(Ink::yellow, "warning"), all, terminal);
  if (all) text += stack_findings_text(result.waived, terminal.paint(Ink::dim, "waived"), all, terminal);
  if (result.is_empty() && result.problems.empty())
    return text + "No Python packages were found, so nothing was checked.\n";
  text += result.problems.empty() ? terminal.paint(Ink::green, "No problems")
                                  : terminal.paint(Ink::red, count_of(result.problems.size(), "problem"));
  if (!result.warnings.empty()) text += ", " + count_of(result.warnings.size(), "warning");
  if (!result.waived.empty()) text += fmt::format(", {} waived", result.waived.size());
  return text + fmt::format(" in {} and {} {}{}.\n", count_of(result.packages, "package"), result.libraries,
                            result.libraries == 1 ? "library" : "libraries",
                            result.python.empty() ? "" : " (Python " + result.python + ")");
}

std::string stack_listing_text(const StackListing& listing, const Terminal& terminal) {
  Table facts;
  for (const auto& [label, value] : {std::pair("python", listing.python), std::pair("platform", listing.platform),
                                     std::pair("image", listing.image)}) {
    if (!value.empty()) facts.add({terminal.paint(Ink::dim, label), printable_line(value)});
  }
  for (const auto& [key, image] : listing.servers)
    facts.add({terminal.paint(Ink::dim, printable_line(name_of_server_image(key))), printable_line(image)});
  Table packages;
  for (const auto& [name, package] : listing.packages) {
    std::vector<std::string> row{printable_line(name), printable_line(package.version)};
    if (!package.source.empty()) row.push_back(terminal.paint(Ink::dim, printable_line(package.source)));
    packages.add(std::move(row));
  }
  return fmt::format("{}: {}\n{}\n{}", terminal.paint(Ink::bold, printable_line(listing.label)),
                     count_of(listing.packages.size(), "package"), facts.render(), packages.render());
}

Json stack_listing_json(const StackListing& listing) {
  Json versions = Json::object();
  Json sources = Json::object();
  for (const auto& [name, package] : listing.packages) {
    versions[name] = or_null(package.version);
    if (!package.source.empty()) sources[name] = package.source;
  }
  return {{"name", listing.label},
          {"python", or_null(listing.python)},
          {"platform", or_null(listing.platform)},
          {"image", or_null(listing.image)},
          {"pathways", listing.servers},
          {"packages", versions},
          {"sources", sources},
          {"warnings", listing.warnings}};
}

std::string stack_diff_text(const ListingDiff& diff, const Terminal& terminal) {
  // In the order of ListingChange::Direction.
  constexpr std::array kInks = {Ink::green, Ink::red, Ink::blue, Ink::yellow, Ink::magenta};
  Table table;
  for (const ListingChange& change : diff.changes) {
    const Ink ink = kInks.at(static_cast<size_t>(change.direction));
    const std::string arrow = change.before && change.after ? " -> " : "";
    table.add({terminal.paint(ink, name_of(change.direction)),
               printable_line(change.name) + (change.kind == "commit" ? " (commit)" : ""),
               printable_line(change.before.value_or("")) + arrow + printable_line(change.after.value_or(""))});
  }
  std::string text =
      diff.changes.empty() ? "No differences" : table.render() + "\n" + count_of(diff.changes.size(), "difference");
  text += fmt::format("; {} the same.\n", count_of(diff.same, "package"));
  if (diff.not_compared.empty()) return text;
  return text + fmt::format("{} could not be compared, as one side does not say enough: {}\n",
                            count_of(diff.not_compared.size(), "package"),
                            printable_line(join(diff.not_compared, ", "), 100));
}

Json stack_diff_json(const ListingDiff& diff) {
  Json changed = Json::array();
  for (const ListingChange& change : diff.changes) {
    changed.push_back(
        {{"kind", change.kind}, {"name", change.name}, {"before", change.before}, {"after", change.after}});
  }
  const char* verdict = !diff.changes.empty() ? "different" : diff.is_undecided() ? "unknown" : "same";
  return {{"verdict", verdict}, {"changed", changed}, {"same", diff.same}, {"not_compared", diff.not_compared}};
}

}  // namespace shakedown::report
