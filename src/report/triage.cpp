#include "report/triage.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "model/citation_json.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

constexpr size_t kMostTriageGroupsShown = 8;
constexpr size_t kMostTriageRangesShown = 12;

// "0-3, 7".
std::string triage_host_ranges(const std::vector<int>& hosts) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < hosts.size(); first = ++last) {
    if (ranges.size() == kMostTriageRangesShown)
      return fmt::format("{} and {} more", join(ranges, ", "), hosts.size() - first);
    while (last + 1 < hosts.size() && hosts[last + 1] == hosts[last] + 1) ++last;
    ranges.push_back(last == first ? std::to_string(hosts[first]) : fmt::format("{}-{}", hosts[first], hosts[last]));
  }
  return join(ranges, ", ");
}

std::string triage_headline(const Diagnosis& diagnosis, const Terminal& terminal) {
  const Failure& failure = diagnosis.failure;
  if (failure.cause == Cause::none) return terminal.paint(Ink::green, "none") + ": the job ended well";
  if (diagnosis.too_little_evidence) return terminal.paint(Ink::yellow, "unknown") + ": too little evidence";
  std::string line = terminal.paint(failure.blame() == Blame::infra ? Ink::yellow : Ink::red, name_of(failure.blame()));
  if (failure.cause != Cause::unknown) line += ": " + terminal.paint(Ink::bold, name_of(failure.cause));
  if (failure.host) line += fmt::format(" on host {}", *failure.host);
  if (!failure.role.empty()) line += ", role " + printable_line(failure.role);
  if (failure.rank) line += fmt::format(", rank {}", *failure.rank);
  return line;
}

std::string triage_evidence(const Failure& failure, const Terminal& terminal) {
  std::string text;
  for (const Citation& cited : failure.evidence) {
    const std::string place = place_text(printable_line(cited.file), cited.line);
    text += fmt::format("  {}\n    {}\n", terminal.paint(Ink::dim, place), printable_line(cited.text));
  }
  return text;
}

std::string triage_hosts(const std::vector<HostGroup>& groups, const Terminal& terminal) {
  if (groups.empty() || (groups.size() == 1 && groups.front().hosts.size() == 1)) return "";
  const size_t room = std::max<size_t>(terminal.columns, 80) - 36;
  Table table;
  for (const HostGroup& group : std::span(groups).first(std::min(groups.size(), kMostTriageGroupsShown))) {
    table.add({(group.hosts.size() == 1 ? "host " : "hosts ") + triage_host_ranges(group.hosts) +
                   (group.role.empty() ? "" : ", role " + printable_line(group.role)),
               std::string(name_of(group.part)),
               terminal.paint(Ink::dim, group.line ? printable_line(group.line->text, room) : "")});
  }
  const size_t left_out = groups.size() - std::min(groups.size(), kMostTriageGroupsShown);
  return "\n" + table.render("  ") + (left_out > 0 ? fmt::format("  and {} more; --json has all\n", left_out) : "");
}

std::string triage_new_lines(const Diagnosis& diagnosis, const Terminal& terminal) {
  constexpr size_t kMostShown = 5;
  const std::vector<Citation> lines = beyond_the_evidence(diagnosis.new_lines, &diagnosis.failure);
  if (lines.empty()) return "";
  const size_t shown = std::min(lines.size(), kMostShown);
  const size_t room = 2 * std::max<size_t>(terminal.columns, 80);
  std::string text = "\n" + terminal.paint(Ink::bold, "New lines") + ", likeliest cause first:\n";
  for (const Citation& cited : std::span(lines).first(shown)) {
    const std::string place = place_text(printable_line(cited.file), cited.line);
    text += fmt::format("  {}  {}\n", terminal.paint(Ink::dim, place), printable_line(cited.text, room));
  }
  return shown < lines.size() ? text + fmt::format("  and {} more in --json\n", lines.size() - shown) : text;
}

}  // namespace

std::string triage_text(const Diagnosis& diagnosis, const Terminal& terminal) {
  const Failure& failure = diagnosis.failure;
  std::string text = triage_headline(diagnosis, terminal) + "\n" + triage_evidence(failure, terminal);
  if (failure.cause != Cause::none) text += triage_hosts(diagnosis.groups, terminal);
  if (diagnosis.teardown && failure.cause == Cause::none) {
    text += "\nAn error came as the job shut down, after its work:\n" +
            triage_evidence({.evidence = {*diagnosis.teardown}}, terminal);
  }
  if (!failure.hint.empty()) text += "\n" + printable(failure.hint) + "\n";
  return text + triage_new_lines(diagnosis, terminal);
}

std::string triage_text(std::span<const TriageGroup> groups, const Terminal& terminal) {
  std::vector<std::string> parts;
  for (const TriageGroup& group : groups) {
    const std::string jobs =
        fmt::format("{}: {}", count_of(group.jobs.size(), "job"), printable_line(join(group.jobs, ", ")));
    parts.push_back(terminal.paint(Ink::bold, jobs) + "\n" + triage_text(group.diagnosis, terminal));
  }
  return join(parts, "\n");
}

Json triage_json(const Diagnosis& diagnosis) {
  Json json = diagnosis.failure;
  json["new_lines"] = diagnosis.new_lines;
  json["failure_seen"] = diagnosis.failure_seen;
  json["teardown"] = nullptr;
  if (const auto& line = diagnosis.teardown)
    json["teardown"] = {{"file", printable(line->file)}, {"line", line->line}, {"text", printable(line->text)}};
  json["packages"] = Json::array();
  for (const auto& [name, version] : diagnosis.packages)
    json["packages"].push_back({{"name", name}, {"version", version.empty() ? Json() : Json(version)}});
  Json& groups = json["groups"] = Json::array();
  for (const HostGroup& group : diagnosis.groups) {
    groups.push_back({{"hosts", group.hosts},
                      {"part", name_of(group.part)},
                      {"text", group.line ? Json(printable(group.line->text)) : Json()}});
    if (!group.role.empty()) groups.back()["role"] = printable(group.role);
  }
  return json;
}

Json triage_json(std::span<const TriageGroup> groups) {
  Json failures = Json::array();
  for (const TriageGroup& group : groups) {
    failures.push_back({{"jobs", group.jobs}, {"failure", triage_json(group.diagnosis)}});
  }
  return {{"groups", std::move(failures)}};
}

}  // namespace shakedown::report
