#include "judge/triage/services.h"

#include <fmt/core.h>

#include <algorithm>

namespace shakedown::judge {
namespace {

using protocol::RoleEnd;

struct ServiceFault {
  Cause cause = Cause::none;  // where its log shows no better one
  const char* what = "";
  const char* advice = "";
};

ServiceFault service_fault_of(const HostRecord& record) {
  switch (record.result != nullptr ? record.result->role_end : RoleEnd::as_usual) {
    case RoleEnd::ended_early:
      return {Cause::incomplete, "This service ended early.",
              "A service must stay in the foreground until it is stopped. A role that ends by itself is no `service`."};
    case RoleEnd::never_ready:
      return {Cause::timeout, "This service never got ready.", "Check its `ready`, or give that a longer `timeout`."};
    case RoleEnd::port_taken:
      return {Cause::network, "This service was not started.",
              "Leave out its fixed port, and have it listen on $SHAKEDOWN_PORT."};
    case RoleEnd::cut_off:
      return {Cause::network, "This host could not hear of the other roles.",
              "The hosts of a job must reach each other on ports 20000 to 29999."};
    default:
      return {};
  }
}

}  // namespace

void put_services_first(const JobHosts& hosts, std::span<HostFinding> findings) {
  const auto is_firm = [](const HostFinding& finding) { return finding.involvement == Involvement::firm; };
  const bool any_is_firm = std::ranges::any_of(findings, is_firm);
  const bool any_is_lost = std::ranges::count(findings, Cause::node_lost, &HostFinding::cause) > 0;
  std::vector<bool> at_fault(findings.size());
  for (size_t i = 0; i < findings.size(); ++i) {
    const HostRecord& record = hosts.records()[i];
    const ServiceFault fault = service_fault_of(record);
    HostFinding& finding = findings[i];
    if (fault.cause == Cause::none) continue;
    // It only tells of a peer that went first.
    const bool has_lost_a_peer =
        finding.involvement == Involvement::complains || record.result->role_end == RoleEnd::cut_off;
    if (has_lost_a_peer && (any_is_firm || any_is_lost)) continue;
    at_fault[i] = true;
    const Citation seen{protocol::result_name(finding.host), 0, record.result->role_trouble};
    const bool failed_by_itself =
        record.result->status != 0 && record.result->stopped_by == protocol::StoppedBy::nobody;
    if (failed_by_itself || is_firm(finding)) {
      finding.evidence.push_back(seen);
      continue;
    }
    finding = {.host = finding.host, .involvement = Involvement::firm, .cause = fault.cause, .hint = fault.advice};
    finding.evidence.push_back(seen);
    for (const evidence::LogClues* log : record.logs) {
      if (log->last_line && record.result->role_end == RoleEnd::ended_early)
        finding.evidence.push_back(*log->last_line);
    }
  }
  if (std::ranges::count(at_fault, true) == 0) return;
  for (size_t i = 0; i < findings.size(); ++i) {
    findings[i].is_lost_service = at_fault[i] && hosts.records()[i].result->role_end == RoleEnd::ended_early;
    if (!at_fault[i]) findings[i].involvement = std::min(findings[i].involvement, Involvement::bystander);
  }
}

void tell_of_service(const JobHosts& hosts, Failure& failure) {
  const auto record = std::ranges::find(hosts.records(), failure.host, &HostRecord::host);
  if (record == hosts.records().end()) return;
  const ServiceFault fault = service_fault_of(*record);
  if (fault.cause != Cause::none) failure.hint = fmt::format("{} {}", fault.what, failure.hint);
}

}  // namespace shakedown::judge
