#include "report/run/package_sets.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/escape.h"
#include "base/text.h"
#include "report/html/page.h"

namespace shakedown::report {
namespace {

constexpr size_t kStacksSideBySide = 6;
constexpr size_t kMostPackageSets = 40;
constexpr size_t kMostUnfoldedDifferences = 30;

}  // namespace

std::string PackageSets::add(const JobRecord& job) {
  const Packages* packages = job.provenance.packages.get();
  if (packages == nullptr || packages->empty()) return "";
  const std::string& stack_name = job.spec.work.stack.name;
  auto found = std::ranges::find_if(sets_, [&](const PackageSet& set) {
    return set.stack == stack_name && (set.packages == packages || *set.packages == *packages);
  });
  std::string count = count_of(packages->size(), "package");
  if (found == sets_.end()) {
    if (sets_.size() == kMostPackageSets) return count;
    const bool seen = std::ranges::count(sets_, stack_name, &PackageSet::stack) > 0;
    const bool altered = seen || !job.provenance.changed_during_job.empty();
    found = sets_.insert(
        found, {packages, stack_name, altered ? fmt::format("{} in job {}", stack_name, job.id) : stack_name});
  }
  return html::link_to(fmt::format("packages-{}", found - sets_.begin()), count);
}

std::string PackageSets::differences() const {
  if (sets_.size() < 2 || sets_.size() > kStacksSideBySide) return "";
  std::vector<html::Column> columns = {{"package"}};
  std::set<std::string> names;
  for (const PackageSet& set : sets_) {
    columns.push_back({set.title});
    for (const auto& [name, version] : *set.packages) names.insert(name);
  }
  std::vector<std::vector<std::string>> rows;
  for (const std::string& name : names) {
    std::vector<std::string> row = {escape_markup(name)};
    for (const PackageSet& set : sets_) {
      row.push_back(set.packages->contains(name) ? escape_markup(set.packages->at(name)) : "–");
    }
    if (std::set(row.begin() + 1, row.end()).size() > 1) rows.push_back(std::move(row));
  }
  if (rows.empty()) return html::wrap("p", html::badge(html::Tone::warning, "These stacks have the same packages"));
  return html::details(count_of(rows.size(), "package") + (rows.size() == 1 ? " differs" : " differ"),
                       html::table(columns, rows), rows.size() <= kMostUnfoldedDifferences);
}

std::string PackageSets::render() const {
  std::string text = differences();
  for (size_t i = 0; i < sets_.size(); ++i) {
    std::string list;
    for (const auto& [name, version] : *sets_[i].packages) list += fmt::format("{}=={}\n", name, version);
    text += html::details(escape_markup(sets_[i].title) + " " +
                              html::element("span", count_of(sets_[i].packages->size(), "package"), "muted"),
                          fmt::format(R"(<pre id="packages-{}">{}</pre>)", i, escape_markup(list)));
  }
  return text;
}

}  // namespace shakedown::report
