// The end of an attempt: what is collected once its hosts are over, and what it reports.
#include <fmt/core.h>

#include <algorithm>

#include "backend/failures.h"
#include "backend/kubernetes/attempt.h"
#include "backend/kubernetes/node_logs.h"
#include "backend/transfer/shared.h"
#include "base/escape.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/roles.h"

namespace shakedown::backend::kubernetes {
namespace {

using protocol::Stage;

std::vector<std::string> tell_of_restarts(const JobSpec& job, const std::deque<Server>& servers) {
  constexpr size_t kMostNamed = 4;
  std::vector<std::string> named;
  int restarts = 0;
  int host = job.where.total_hosts() - static_cast<int>(servers.size());
  for (const Server& server : servers) {
    restarts += server.allowed_restarts();
    if (server.allowed_restarts() > 0 && named.size() <= kMostNamed)
      named.push_back(named.size() < kMostNamed ? host_with_role(job, host) : "and more");
    ++host;
  }
  if (named.empty()) return {};
  return {fmt::format("{}, which the test allows: {}", count_of(restarts, "restart"), join(named, "; "))};
}

}  // namespace

void Attempt::read_node_logs() {
  if (settings_of(launch_.job).node_logs.empty()) {
    step_ = Step::collecting;
    return;
  }
  std::map<std::string, UsedNode> nodes;
  for (int host = 0; host < launch_.job.where.total_hosts(); ++host) {
    if (const Pod* its = pod(host)) nodes.try_emplace(its->node, UsedNode{host, its->created});
  }
  busy_ = true;
  const auto work = [this, nodes] { return collect_node_logs(site_, launch_, nodes); };
  offload_result(loop_, work, [this](std::optional<Trouble> trouble) {
    // After a failure they only help to explain it.
    if (std::ranges::none_of(hosts_, &Host::has_failed)) uncollected_ = std::move(trouble);
    busy_ = false;
    step_ = Step::collecting;
    wake();
  });
}

void Attempt::collect_shared() {
  if (opened_.shared.empty()) return end();
  if (is_bucket(opened_.shared)) return collect_from_bucket();
  for (Host& host : hosts_) {
    if (host.link() != nullptr && host.link()->shared_saved()) return end();
  }
  // Any one pod can read it.
  const auto reader =
      std::ranges::find_if(hosts_, [](const Host& host) { return !host.is_lost() && host.is_in_contact(); });
  if (reader != hosts_.end()) return reader->link()->collect_shared(opened_.shared);
  if (!std::ranges::all_of(hosts_, &Host::is_lost)) return;
  if (std::ranges::any_of(hosts_, &Host::has_failed)) return end();
  end(Trouble{Cause::storage, "The shared folder could not be collected.",
              "no pod was left to read " + opened_.shared});
}

void Attempt::collect_from_bucket() {
  busy_ = true;
  const auto work = [this, lost = std::ranges::any_of(hosts_, &Host::is_lost)] {
    Launch part = launch_;
    part.job.checks.collect.exclude.emplace_back(kRescueFolder);
    collect_bucket(opened_.shared, part);
    part.job.checks.collect = {.include = {"*"}};
    part.shared = launch_.folder;
    part.follows_an_attempt = false;
    if (lost) collect_bucket(fmt::format("{}/{}/{}", opened_.shared, kRescueFolder, launch_.resource), part);
  };
  offload_guarded(loop_, work, [this](const std::string& error) {
    error.empty() ? end() : end(Trouble{Cause::storage, "The shared folder could not be collected.", error});
  });
}

// The likeliest root first: what befell a pod, then the workload, and then the pods that were only deleted.
std::vector<Trouble> Attempt::troubles() const {
  std::vector<std::pair<int64_t, Trouble>> found;
  const auto note = [&](const auto& host) {
    if (auto trouble = host.trouble()) found.emplace_back(host.pod() != nullptr ? host.pod()->troubled : 0, *trouble);
  };
  std::ranges::for_each(hosts_, note);
  std::ranges::for_each(servers_, note);
  sort_by(found, [](const auto& each) { return std::pair(each.second.bystander, each.first); });
  std::vector<Trouble> troubles;
  for (const auto& [order, trouble] : found) {
    if (!trouble.bystander) troubles.push_back(trouble);
  }
  // Where a server ended by itself, all that the cluster did followed from that.
  if (std::ranges::any_of(servers_, [](const Server& server) { return server.has_failed() && !server.trouble(); }))
    return troubles;
  const bool whole_counts = whole_ && (!handle_.started || !found.empty());
  if (troubles.empty() && whole_counts && (found.empty() || !whole_->bystander)) troubles.push_back(*whole_);
  if (troubles.empty() && !found.empty()) troubles.push_back(found[0].second);
  return troubles;
}

void Attempt::end(std::optional<Trouble> trouble) {
  step_ = Step::ended;
  next_.reset();
  errand_.reset();
  std::vector<Trouble> all = troubles();
  if (trouble) all.push_back(std::move(*trouble));
  if (uncollected_) all.push_back(*uncollected_);
  Ending ending;
  ending.warnings = tell_of_restarts(launch_.job, servers_);
  std::string account;
  for (const Trouble& each : all) {
    const std::string text = printable_line(each.text, 2000);
    account += text + "\n";
    ending.reported.push_back({.cause = each.cause,
                               .host = each.host,
                               .hint = each.hint,
                               .evidence = {{kAccountName, std::ssize(ending.reported) + 1, text}}});
  }
  for (const std::string& line : account_of(seen_ != nullptr ? *seen_ : Sighting()))
    account += printable_line(line, 2000) + "\n";
  const auto unbuilt = std::ranges::find_if(hosts_, [](const Host& host) { return host.is_at(Stage::unbuilt); });
  if (unbuilt != hosts_.end()) account += unbuilt->link()->detail();
  try_attempt_files([&] { write_file(launch_.folder / kAccountName, account); });
  observer_.on_ended(ending);
}

}  // namespace shakedown::backend::kubernetes
