#include "judge/triage/triage.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "judge/hangs/hangs.h"
#include "judge/triage/conflict.h"
#include "judge/triage/host_end.h"
#include "judge/triage/root_cause.h"
#include "judge/triage/services.h"

namespace shakedown::judge {
namespace {

// The back end knows more than the logs do, unless the workload had failed by itself first.
bool outweighs(const Failure& reported, const RootCause& root) {
  const Failure& logged = root.failure;
  if (reported.blame() == Blame::unknown) {
    if (root.involvement >= Involvement::vague) return false;
    const bool seen_by_the_runner = root.involvement == Involvement::died && logged.cause != Cause::unknown;
    return reported.cause == Cause::unknown ? logged.cause == Cause::none || root.involvement <= Involvement::bystander
                                            : !seen_by_the_runner;
  }
  return root.involvement != Involvement::firm || logged.blame() == Blame::infra;
}

Failure weigh_reports(const RootCause& root, const Circumstances& circumstances) {
  const auto& reports = circumstances.reported;
  auto reported = std::ranges::find_if(reports, [](const Failure& report) { return report.blame() != Blame::unknown; });
  if (reported == reports.end()) reported = reports.begin();
  if (reported == reports.end() || !outweighs(*reported, root)) return root.failure;
  Failure failure = *reported;
  if (!failure.host && root.failure.blame() == failure.blame()) failure.host = root.failure.host;
  if (root.involvement > Involvement::bystander || failure.evidence.empty()) {
    const auto& cited = root.failure.evidence;
    if (root.failure.cause != Cause::none && !cited.empty()) failure.evidence.push_back(cited.front());
  }
  return failure;
}

// A status that is not 0 wins, as when one task of an array failed. A 0 speaks only for logs that could be read.
std::optional<int> status_of_job(const evidence::Clues& clues, const Circumstances& circumstances) {
  std::optional<int> status = circumstances.exit_status;
  // What a job of Shakedown's own prints of a scheduler is about other jobs.
  if (!circumstances.hosts.empty()) return status;
  for (const evidence::LogClues& log : clues.logs) {
    for (const evidence::Clue& clue : log.clues) {
      // A good end with steps after it is an earlier job's.
      if (clue.status == 0 && clue.overtaken && !clue.signature->lasting) continue;
      if (clue.signature->whole_job && clue.status && status.value_or(0) == 0) status = clue.status;
    }
  }
  const bool has_a_log = std::ranges::any_of(clues.logs, [](auto& log) { return log.last_line.has_value(); });
  return status == 0 && !has_a_log ? std::nullopt : status;
}

// For a job that did not exit 0, where its logs say no more than that.
void weigh_status(RootCause& root, int status, const JobHosts& hosts) {
  constexpr int kStatusOfTimeout = 124;
  Failure& failure = root.failure;
  if (status == kStatusOfTimeout && failure.blame() != Blame::workload && root.involvement <= Involvement::stopped) {
    failure.cause = Cause::timeout;
    failure.hint = "Exit status 124 is how timeout(1) says that it ended the command.";
  } else if (failure.cause == Cause::none ||
             (failure.cause == Cause::unknown && root.involvement == Involvement::silent)) {
    failure.hint = fmt::format("The job ended with {}{}, and no line that it printed is a known cause.{}",
                               describe_status(status), failure.cause == Cause::none ? " after its work was done" : "",
                               status == 128 + SIGKILL ? " Most often memory ran out: look at the host's dmesg." : "");
    failure.cause = Cause::unknown;
  } else {
    return;
  }
  if (hosts.count() == 1) failure.host = hosts.records().back().host;
  root.involvement = Involvement::died;
}

// Told apart only where it is all that went wrong.
void note_teardown(Diagnosis& diagnosis, const RootCause& root, std::span<const HostFinding> findings) {
  Failure& failure = diagnosis.failure;
  const auto found = std::ranges::find_if(findings, [&](const HostFinding& finding) {
    return finding.teardown && (failure.cause == Cause::none || finding.teardown == root.clue);
  });
  if (found == findings.end()) return;
  diagnosis.teardown = found->teardown->where;
  if (failure.cause != Cause::none)
    failure.hint = "The work was done, and this error came as the job shut down. " + failure.hint;
}

HostGroup::Part part_of(const HostFinding& finding, const Failure& failure) {
  if (failure.host == finding.host && failure.cause != Cause::none) return HostGroup::Part::cause;
  if (finding.involvement == Involvement::well) return HostGroup::Part::well;
  if (finding.involvement <= Involvement::bystander) return HostGroup::Part::silent;
  return !failure.host && finding.cause == failure.cause ? HostGroup::Part::cause : HostGroup::Part::follow_on;
}

std::vector<HostGroup> group_hosts(const JobHosts& hosts, const std::vector<HostFinding>& findings,
                                   const Failure& failure) {
  std::map<std::tuple<HostGroup::Part, std::string, std::string>, HostGroup> groups;
  for (const HostFinding& finding : findings) {
    if (finding.host == evidence::LogClues::kNoHost) continue;
    const HostGroup::Part part = part_of(finding, failure);
    const bool has_error = part == HostGroup::Part::cause || part == HostGroup::Part::follow_on;
    const std::string shape =
        has_error && !finding.evidence.empty() ? without_particulars(finding.evidence.front().text) : "";
    HostGroup& group = groups[{part, shape, hosts.role_of(finding.host)}];
    group.role = hosts.role_of(finding.host);
    if (group.hosts.empty() && !finding.evidence.empty()) group.line = finding.evidence.front();
    group.part = part;
    group.hosts.push_back(finding.host);
  }
  std::vector<HostGroup> ordered;
  ordered.reserve(groups.size());
  for (auto& [key, group] : groups) ordered.push_back(std::move(group));
  std::ranges::sort(ordered, {}, [](const HostGroup& group) { return std::pair(group.part, group.hosts.front()); });
  return ordered;
}

}  // namespace

Diagnosis diagnose(const evidence::Clues& clues, const Circumstances& circumstances) {
  const JobHosts hosts(clues, circumstances);
  std::vector<HostFinding> findings;
  const std::optional<int> status = status_of_job(clues, circumstances);
  for (const HostRecord& record : hosts.records()) findings.push_back(examine_host(record, status));
  put_services_first(hosts, findings);
  RootCause root = find_root_cause(hosts, findings);
  const bool failure_seen = std::ranges::any_of(findings, [](const HostFinding& finding) {
    return finding.involvement >= Involvement::stopped || finding.cause == Cause::node_lost;
  });
  if (status.value_or(0) != 0) weigh_status(root, *status, hosts);
  Failure failure = weigh_reports(root, circumstances);
  if (failure.hint.empty() && failure.cause != Cause::none) {
    failure.hint = (clues.catalogue ? clues.catalogue : evidence::Catalogue::load())->hint_for(failure.cause);
  }
  tell_of_service(hosts, failure);
  const bool too_little = failure.cause == Cause::unknown && root.involvement == Involvement::silent;
  std::vector<HostGroup> groups = group_hosts(hosts, findings, failure);
  Diagnosis diagnosis{std::move(failure), too_little, std::move(groups), failure_seen};
  if (diagnosis.failure.cause == Cause::version_conflict && root.clue && root.clue->clash)
    name_the_conflict(diagnosis, *root.clue->clash, clues, circumstances.packages);
  note_teardown(diagnosis, root, findings);
  explain_hang(clues, circumstances, diagnosis);
  if (diagnosis.failure.host) diagnosis.failure.role = hosts.role_of(*diagnosis.failure.host);
  return diagnosis;
}

Failure triage(const evidence::Clues& clues, const Circumstances& circumstances) {
  return diagnose(clues, circumstances).failure;
}

}  // namespace shakedown::judge
