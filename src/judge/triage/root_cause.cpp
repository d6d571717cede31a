#include "judge/triage/root_cause.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "judge/triage/host_end.h"

namespace shakedown::judge {
namespace {

using Findings = std::vector<const HostFinding*>;

// Hosts' clocks, and the times at which their lines are stamped, differ by about this much.
constexpr double kClockSlackSeconds = 2;
constexpr size_t kMostCitations = 4;

bool is_clearly_earlier(const HostFinding& left, const HostFinding& right) {
  return left.time && right.time && *left.time + kClockSlackSeconds < *right.time;
}

bool is_launcher(const HostFinding& finding) { return finding.host == evidence::LogClues::kNoHost; }

// Between errors that no clock orders, one that names its cause comes before a bare exception.
int vagueness_of(const HostFinding& finding) {
  return finding.cause == Cause::unknown ? 2 : finding.cause == Cause::exception ? 1 : 0;
}

const HostFinding& earliest_of(const Findings& findings) {
  const HostFinding* first = findings.front();
  for (const HostFinding* other : findings) {
    const bool says_more = vagueness_of(*other) < vagueness_of(*first) && !is_clearly_earlier(*first, *other);
    if (says_more || is_clearly_earlier(*other, *first)) first = other;
  }
  return *first;
}

class Inquiry {
 public:
  Inquiry(const JobHosts& hosts, std::span<const HostFinding> findings) : hosts_(hosts), findings_(findings) {
    complaints_ = with(Involvement::complains);
  }

  RootCause conclude() const {
    for (const auto step :
         {&Inquiry::own_error, &Inquiry::time_limit, &Inquiry::unexplained_death, &Inquiry::cancellation,
          &Inquiry::preemption, &Inquiry::lost_host, &Inquiry::complaint, &Inquiry::stop}) {
      if (auto root = (this->*step)()) return std::move(*root);
    }
    return no_error();
  }

 private:
  using Answer = std::optional<RootCause>;

  Findings with(Involvement involvement) const {
    Findings found;
    for (const HostFinding& finding : findings_) {
      if (finding.involvement == involvement) found.push_back(&finding);
    }
    return found;
  }

  // The hosts that a finding is about: its own, unless its line names another.
  std::set<int> subjects_of(const HostFinding& finding) const {
    if (finding.clue && (finding.clue->signature->elsewhere || !finding.clue->peer.empty())) {
      std::set<int> named = hosts_.named_by(*finding.clue);
      if (!named.empty() || finding.involvement == Involvement::firm) return named;
    }
    return is_launcher(finding) ? std::set<int>() : std::set{finding.host};
  }

  // What the complaints of all hosts agree on, since each may also name a neighbour that merely gave up first.
  std::set<int> accused() const {
    std::set<int> named;
    for (const HostFinding* complaint : complaints_) {
      for (const evidence::LogClues* log : hosts_.records()[complaint - findings_.data()].logs) {
        for (const evidence::Clue& clue : log->clues) {
          if (clue.signature->role == evidence::Signature::Role::peer) named.merge(hosts_.named_by(clue));
        }
      }
    }
    for (const HostFinding* complaint : complaints_) named.erase(complaint->host);
    return named;
  }

  Findings silent_hosts() const {
    Findings silent = with(Involvement::silent);
    std::erase_if(silent, [](const HostFinding* finding) { return is_launcher(*finding); });
    return silent;
  }

  RootCause blame(const HostFinding& lead, const std::set<int>& culprits) const {
    Failure failure{.cause = lead.cause, .hint = lead.hint, .evidence = lead.evidence};
    if (culprits.size() == 1) failure.host = *culprits.begin();
    if (culprits.empty() && hosts_.count() == 1) failure.host = findings_.back().host;
    if (!failure.host && lead.is_lost_service) failure.host = lead.host;
    if (lead.clue && failure.host == lead.host) failure.rank = lead.clue->rank;
    if (lead.involvement != Involvement::complains && !complaints_.empty()) {
      failure.evidence.push_back(earliest_of(complaints_).evidence.front());
    }
    if (failure.evidence.size() > kMostCitations) failure.evidence.resize(kMostCitations);
    return {std::move(failure), lead.involvement, lead.clue};
  }

  // Blames the earliest of `candidates`, and with it those that failed in the same way.
  RootCause blame_first_of(const Findings& candidates) const {
    const HostFinding* lead = &earliest_of(candidates);
    std::set<int> culprits;
    for (const HostFinding* other : candidates) {
      if (other->cause == lead->cause) culprits.merge(subjects_of(*other));
    }
    if (const Findings silent = silent_hosts();
        culprits.empty() && silent.size() == 1 && lead->cause != Cause::preempted) {
      culprits.insert(silent.front()->host);
    }
    // The culprit's own words are better evidence than a report of them.
    for (const HostFinding* other : candidates) {
      if (other->cause == lead->cause && culprits == std::set{other->host}) lead = other;
    }
    return blame(*lead, culprits);
  }

  const protocol::HostResult* result_of(const HostFinding& finding) const {
    return hosts_.records()[&finding - findings_.data()].result;
  }

  bool was_ended_from_outside_before(const HostFinding& victim, const HostFinding& other) const {
    return blame_of(victim.cause) == Blame::infra && victim.involvement < Involvement::limited && result_of(victim) &&
           result_of(other) && victim.involvement != Involvement::complains &&
           result_of(victim)->ended_ms <= result_of(other)->ended_ms;
  }

  Answer own_error() const {
    const Findings firm = with(Involvement::firm);
    Findings vague = with(Involvement::vague);
    if (!firm.empty()) {
      // A job that hangs after an exception is often preempted or cleaned up much later.
      const HostFinding& first = earliest_of(firm);
      constexpr double kLongAfterSeconds = 30;
      std::erase_if(vague, [&](const HostFinding* other) {
        return other->cause != Cause::exception || blame_of(first.cause) != Blame::infra || !other->time ||
               !first.time || *other->time + kLongAfterSeconds > *first.time;
      });
      return blame_first_of(vague.empty() ? firm : vague);
    }
    std::erase_if(vague, [&](const HostFinding* other) {
      if (other->cause == Cause::network && !silent_hosts().empty()) return true;
      return std::ranges::any_of(findings_,
                                 [&](auto& victim) { return was_ended_from_outside_before(victim, *other); });
    });
    if (vague.empty() && silent_hosts().size() > with(Involvement::vague).size()) vague = with(Involvement::vague);
    return vague.empty() ? Answer() : blame_first_of(vague);
  }

  Answer time_limit() const {
    const Findings limited = with(Involvement::limited);
    return limited.empty() ? Answer() : blame(earliest_of(limited), {});
  }

  Answer unexplained_death() const {
    Findings died = with(Involvement::died);
    // A launcher that reports a failure, or kills what is left after one, adds nothing to what the hosts say.
    const bool others_say_more = !complaints_.empty() || !with(Involvement::stopped).empty();
    std::erase_if(died, [&](const HostFinding* finding) {
      if (finding->cause != Cause::unknown || !others_say_more) return false;
      return is_launcher(*finding) || (finding->status == 128 + SIGKILL && has_a_preemption()) ||
             (!complaints_.empty() && is_clearly_earlier(earliest_of(complaints_), *finding));
    });
    if (died.empty()) return std::nullopt;
    RootCause root = blame_first_of(died);
    const std::optional<int> status = earliest_of(died).status;
    if (root.failure.cause != Cause::unknown || !status) return root;
    root.failure.hint = *status == 128 + SIGKILL
                            ? "The process got SIGKILL, and no log says from whom. Most often memory ran out: look for "
                              "\"Out of memory\" in the host's dmesg, and at the scheduler's events."
                            : fmt::format("The job ended with {}, and no line that it printed is a known cause.",
                                          describe_status(*status));
    return root;
  }

  bool has_a_preemption() const {
    return std::ranges::any_of(findings_, [](const HostFinding& finding) { return finding.cause == Cause::preempted; });
  }

  // The scheduler's line for a job that someone cancelled, which accounts for the SIGTERM that the hosts then report.
  const evidence::Clue* cancelling_line() const {
    for (const HostRecord& record : hosts_.records()) {
      if (record.supervised) return nullptr;
      for (const evidence::LogClues* log : record.logs) {
        const auto found = std::ranges::find_if(log->clues, [](const evidence::Clue& clue) {
          return clue.signature->role == evidence::Signature::Role::stopped &&
                 clue.signature->explains.found_in("SIGTERM");
        });
        if (found != log->clues.end()) return &*found;
      }
    }
    return nullptr;
  }

  Answer cancellation() const {
    const evidence::Clue* line = cancelling_line();
    const auto was_taken_back = [](const HostFinding* finding) {
      return finding->cause == Cause::preempted && !contains(finding->clue->where.text, "SIGTERM");
    };
    const Findings stopped = with(Involvement::stopped);
    if (!line || stopped.empty() || std::ranges::any_of(stopped, was_taken_back)) return std::nullopt;
    const bool failed_before = std::ranges::any_of(complaints_, [&](const HostFinding* complaint) {
      return complaint->cause != Cause::unknown && !is_clearly_earlier(earliest_of(stopped), *complaint);
    });
    if (failed_before) return std::nullopt;
    return blame({.involvement = Involvement::stopped, .hint = line->signature->hint, .evidence = {line->where}}, {});
  }

  // A signal is the cause if it came first; a launcher also sends one to the hosts that are left after a failure.
  Answer preemption() const {
    Findings stopped = with(Involvement::stopped);
    const bool peers_noticed = stopped.size() <= complaints_.size() && silent_hosts().empty() && !complaints_.empty() &&
                               earliest_of(complaints_).cause != Cause::hang;
    std::erase_if(stopped, [&](const HostFinding* finding) {
      if (!complaints_.empty() && is_clearly_earlier(earliest_of(complaints_), *finding)) return true;
      return finding->cause == Cause::unknown && !peers_noticed;
    });
    if (stopped.empty()) return std::nullopt;
    RootCause root = blame_first_of(stopped);
    root.failure.cause = Cause::preempted;
    return root;
  }

  Answer lost_host() const {
    const Findings silent = silent_hosts();
    const auto lead = std::ranges::find(complaints_, Cause::device_fault, &HostFinding::cause);
    if (lead != complaints_.end()) return blame(**lead, hosts_.named_by(*(*lead)->clue));

    std::set<int> lost;
    for (const HostFinding* finding : silent) {
      if (finding->cause == Cause::node_lost) lost.insert(finding->host);
    }
    if (lost.empty()) lost = accused_and_gone();
    // Where most hosts say nothing, they were more likely never made to.
    const size_t witnesses = complaints_.size() + with(Involvement::vague).size();
    const bool all_others_stopped = silent.size() == 1 && with(Involvement::stopped).size() >= 2;
    if (lost.empty() && (silent.size() <= witnesses || all_others_stopped)) {
      for (const HostFinding* finding : silent) lost.insert(finding->host);
    }
    if (lost.empty()) return std::nullopt;

    HostFinding finding{.host = *lost.begin(), .cause = Cause::node_lost};
    const auto own = std::ranges::find(findings_, finding.host, &HostFinding::host);
    if (own != findings_.end()) finding.evidence = own->evidence;
    RootCause root = blame(finding, lost);
    if (!complaints_.empty()) std::ranges::reverse(root.failure.evidence);
    return root;
  }

  std::set<int> accused_and_gone() const {
    std::set<int> hosts = accused();
    const bool heartbeats_stopped = std::ranges::count(complaints_, Cause::node_lost, &HostFinding::cause) > 0;
    std::erase_if(hosts, [&](int host) {
      const auto own = std::ranges::find(findings_, host, &HostFinding::host);
      // With one host's log alone, the other's may well hold an exception.
      if (own == findings_.end()) return hosts_.count() < 2;
      return own->involvement != Involvement::silent &&
             !(own->involvement == Involvement::bystander && heartbeats_stopped);
    });
    return hosts;
  }

  // Every host that failed points at the others.
  Answer complaint() const {
    if (complaints_.empty()) return std::nullopt;
    for (const Cause cause : {Cause::network, Cause::hang}) {
      Findings alike = complaints_;
      std::erase_if(alike, [&](const HostFinding* finding) { return finding->cause != cause; });
      if (!alike.empty())
        return blame(earliest_of(alike), cause == Cause::network ? cut_off_host(alike) : std::set<int>());
    }
    HostFinding lead = earliest_of(complaints_);
    const auto is_mutual = [](const HostFinding* finding) { return finding->clue->signature->mutual; };
    const bool all_complain = complaints_.size() >= 2 && complaints_.size() == hosts_.count();
    if (all_complain && std::ranges::all_of(complaints_, is_mutual)) {
      lead.cause = lead.clue->signature->cause;
      lead.hint = lead.clue->signature->hint;
    } else if (all_complain && all_name_a_peer()) {
      lead.cause = Cause::network;
      lead.hint = "Every host lost touch with another that was still running.";
    } else if (const Findings well = with(Involvement::well); well.size() == 1 && !is_launcher(*well.front())) {
      lead.cause = Cause::unknown;
      lead.hint = "This host ended, without an error, while the others still needed it.";
      return blame(lead, {well.front()->host});
    } else if (lead.hint.empty() || is_mutual(&lead)) {
      lead.cause = Cause::unknown;
      lead.hint =
          "These logs only say that another process went away. Its log, or the scheduler's events, have the cause.";
    }
    return blame(lead, {});
  }

  bool all_name_a_peer() const {
    const auto names_one = [&](const HostFinding* finding) {
      const std::set<int> named = hosts_.named_by(*finding->clue);
      return finding->cause == Cause::node_lost || (!named.empty() && !named.contains(finding->host));
    };
    const auto names_a_task = [](const HostFinding* finding) { return !finding->clue->tasks.empty(); };
    const bool only_the_leader =
        std::ranges::none_of(complaints_, names_a_task) && earliest_of(complaints_).cause == Cause::node_lost;
    return !only_the_leader && std::ranges::all_of(complaints_, names_one);
  }

  // One host that all the others cannot reach, or the only one with a network error.
  std::set<int> cut_off_host(const Findings& alike) const {
    if (alike.size() == 1) return is_launcher(*alike.front()) ? std::set<int>() : std::set{alike.front()->host};
    std::map<int, size_t> mentions;
    for (const HostFinding* finding : alike) {
      for (const int host : hosts_.named_by(*finding->clue)) ++mentions[host];
    }
    for (const auto& [host, count] : mentions) {
      if (count >= 2 && count + 1 >= alike.size()) return {host};
    }
    return {};
  }

  Answer stop() const {
    const Findings stopped = with(Involvement::stopped);
    if (stopped.empty()) return std::nullopt;
    RootCause root = blame(earliest_of(stopped), {});
    root.failure.hint =
        "The job was cancelled or interrupted, and no log says by whom. Look at the scheduler's events.";
    return root;
  }

  // Some frameworks log on one host alone, so one good end speaks for the hosts that logged no step.
  RootCause no_error() const {
    const Findings well = with(Involvement::well);
    Findings unfinished = with(Involvement::bystander);
    for (const HostFinding* finding : silent_hosts()) {
      const auto& logs = hosts_.records()[finding - findings_.data()].logs;
      if (well.empty() || std::ranges::any_of(logs, [](auto* log) { return log->last_step || !log->last_line; })) {
        unfinished.push_back(finding);
      }
    }
    if (unfinished.empty() && !well.empty()) {
      return {{.cause = Cause::none, .evidence = well.front()->evidence}, Involvement::well};
    }
    if (const auto hung = std::ranges::find(unfinished, Cause::hang, &HostFinding::cause); hung != unfinished.end()) {
      return blame(**hung, {});
    }
    Failure failure{.cause = Cause::unknown,
                    .hint =
                        "The logs hold no known error, and no proof that the job ended well: a script's own closing "
                        "words are none. It may still be running, or have been killed. If you know its exit status, "
                        "give it with --exit-status."};
    if (!unfinished.empty()) failure.evidence = unfinished.front()->evidence;
    if (unfinished.size() == 1) failure.host = unfinished.front()->host;
    return {std::move(failure), Involvement::silent};
  }

  const JobHosts& hosts_;
  std::span<const HostFinding> findings_;
  Findings complaints_;
};

}  // namespace

RootCause find_root_cause(const JobHosts& hosts, std::span<const HostFinding> findings) {
  return Inquiry(hosts, findings).conclude();
}

}  // namespace shakedown::judge
