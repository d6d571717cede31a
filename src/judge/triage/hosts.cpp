#include "judge/triage/hosts.h"

namespace shakedown::judge {
namespace {

// "gpu-017.cluster.local" is "gpu-017", and a JobSet's pod "train-0-3-x7k2p" has the host name "train-0-3".
std::vector<std::string_view> spellings_of(std::string_view name) {
  if (name.find_first_not_of("0123456789.") == std::string_view::npos) return {name};
  const std::string_view machine = name.substr(0, name.find('.'));
  constexpr size_t kPodSuffix = 6;
  if (machine.size() <= kPodSuffix || machine[machine.size() - kPodSuffix] != '-') return {machine};
  return {machine, machine.substr(0, machine.size() - kPodSuffix)};
}

}  // namespace

JobHosts::JobHosts(const evidence::Clues& clues, const Circumstances& circumstances) {
  std::map<int, HostRecord> records;
  for (int host = 0; host < std::ssize(circumstances.hosts); ++host) {
    const auto& result = circumstances.hosts[host];
    records[host] = {.supervised = true, .result = result ? &*result : nullptr};
    if (result) add_name(result->machine, host);
  }
  for (const evidence::LogClues& log : clues.logs) {
    records[log.host].logs.push_back(&log);
    if (log.host == evidence::LogClues::kNoHost) continue;
    for (const std::string& name : log.names) add_name(name, log.host);
    for (const int task : log.tasks) by_task_[task].insert(log.host);
    add_name(log.file.substr(log.file.rfind('/') + 1), log.host);
  }
  for (auto& [host, record] : records) {
    record.host = host;
    records_.push_back(std::move(record));
  }
}

size_t JobHosts::count() const {
  return records_.size() - (!records_.empty() && records_.front().host == evidence::LogClues::kNoHost);
}

void JobHosts::add_name(std::string_view name, int host) {
  if (name.empty()) return;
  for (const std::string_view spelling : spellings_of(name)) by_name_[std::string(spelling)].insert(host);
}

std::string JobHosts::role_of(int host) const {
  const auto record = std::ranges::lower_bound(records_, host, {}, &HostRecord::host);
  return record != records_.end() && record->host == host && record->result != nullptr ? record->result->role : "";
}

std::set<int> JobHosts::named_by(const evidence::Clue& clue) const {
  std::set<int> hosts;
  for (const int task : clue.tasks) {
    const auto found = by_task_.find(task);
    hosts.insert(found != by_task_.end() && found->second.size() == 1 ? *found->second.begin() : task);
  }
  if (clue.peer.empty()) return hosts;
  for (const std::string_view spelling : spellings_of(clue.peer)) {
    const auto found = by_name_.find(spelling);
    if (found == by_name_.end() || found->second.size() != 1) continue;
    hosts.insert(*found->second.begin());
    break;
  }
  return hosts;
}

}  // namespace shakedown::judge
