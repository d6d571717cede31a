#include "backend/kubernetes/sweep.h"

#include <algorithm>
#include <set>
#include <thread>

#include "backend/kubernetes/errand.h"
#include "backend/kubernetes/eviction.h"
#include "backend/kubernetes/office.h"
#include "backend/ownership.h"
#include "backend/transfer/shared.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/url.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;

fs::path notes_folder(const Site& site) {
  return site.context.home / "volumes" / sha256_hex(site.target.name + "\n" + site.target.shared).substr(0, 16);
}

Reply list_of(Site& site, const std::string& collection, const std::string& selector) {
  return site.api.sockets().wait_for({.path = collection + "?labelSelector=" + url_encoded(selector)});
}

// Pods count only if their workload is gone, and the cluster has failed to remove them with it.
std::vector<std::string> sweep_objects(Site& site, bool dry_run) {
  const int64_t now = current_time().time_since_epoch() / 1s;
  const std::string expired = fmt::format("{}={},{}<{}", kOwnerLabel, owner_id(site.context.home), kExpiryLabel, now);
  const std::string needed = site.api.path(site.kind());
  std::set<std::string> attempts;
  std::vector<std::string> removed;
  for (const auto& [kind, collection] : {std::pair("jobset", site.api.path(Kind::jobset)),
                                         {"job", site.api.path(Kind::job)},
                                         {"pod", site.api.path("pods")}}) {
    const Reply listed = list_of(site, collection, expired);
    if ((listed.status == 403 || listed.status == 404) && collection != needed) continue;
    if (!listed.ok()) throw SystemError(reason_of(listed));
    const Json list = parse_object(listed.body);
    for (const Json& object : part_at(list, "items")) {
      const std::string name = text_at(object, "metadata.name");
      if (attempts.contains(label_of(object, kAttemptLabel)) || !text_at(object, "metadata.deletionTimestamp").empty())
        continue;
      const Request deletion{"DELETE", fmt::format("{}/{}?propagationPolicy=Background", collection, name)};
      const Reply reply = dry_run ? listed : site.api.sockets().wait_for(deletion);
      if (!reply.ok() && reply.status != 404) throw SystemError(reason_of(reply));
      attempts.insert(name);
      removed.push_back(fmt::format("{}/{}", kind, name));
    }
  }
  return removed;
}

// Says what went wrong, if anything did.
std::string wait_until_finished(Site& site, const std::string& resource, Duration patience) {
  for (const Time give_up = current_time() + patience; current_time() < give_up; std::this_thread::sleep_for(1s)) {
    const Json list = parse_object(list_of(site, site.api.path(site.kind()), kAttemptLabel + ("=" + resource)).body);
    for (const Json& workload : part_at(list, "items")) {
      if (condition_of(workload, site.kind() == Kind::jobset ? "Completed" : "Complete", "True")) return "";
      if (const Why why = condition_of(workload, "Failed", "True")) return why.text();
    }
  }
  return "it had not run after " + format_duration(patience);
}

void remove_from_volume(Site& site, const std::vector<std::string>& folders) {
  constexpr Duration kPatience = 5min;
  Launch launch{.resource = "sd-gc-" + random_hex(8)};
  launch.job.name = "gc";
  launch.job.where.target = site.target;
  launch.job.checks.timeout = launch.job.where.queue_timeout = kPatience;
  const Kind kind = site.kind();
  Json workload = render(launch, site.marks_in_cluster(launch.job), kind);
  std::vector<std::string> command = {"rm", "-rf", "--"};
  command.insert(command.end(), folders.begin(), folders.end());
  replace_command(workload, command);
  const Reply created = site.api.sockets().wait_for({"POST", site.api.path(kind), dump_json(workload)});
  const std::string error = created.ok() ? wait_until_finished(site, launch.resource, kPatience) : reason_of(created);
  site.api.sockets().wait_for(deletion_of(site.api, kind, launch.resource));
  if (!error.empty())
    throw SystemError(fmt::format("the pod that was to clean {} failed: {}", site.target.shared, error));
}

void sweep_volume(Site& site, bool dry_run, std::vector<std::string>& removed) {
  // So that the manifest stays small; the next `gc` takes the rest.
  constexpr size_t kMostFolders = 5000;
  const std::string root = shared_root(shared_in_pods(site.target), site.context.home);
  std::vector<std::string> folders;
  std::error_code none;
  for (const auto& note : fs::directory_iterator(notes_folder(site), none)) {
    const std::string name = note.path().filename();
    if (folders.size() < kMostFolders && is_given_up(name, site.context.home)) folders.push_back(fs::path(root) / name);
  }
  std::ranges::sort(folders);
  if (!dry_run && !folders.empty()) remove_from_volume(site, folders);
  for (const std::string& folder : folders) {
    if (!dry_run) fs::remove(notes_folder(site) / fs::path(folder).filename());
    removed.push_back(folder);
  }
}

}  // namespace

void note_shared_folder(const Site& site, const std::string& folder) {
  if (folder.empty() || is_bucket(folder)) return;
  make_folders(notes_folder(site));
  write_file(notes_folder(site) / fs::path(folder).filename(), "");
}

std::vector<std::string> sweep_site(Site& site, bool dry_run) {
  std::vector<std::string> removed = sweep_objects(site, dry_run);
  std::ranges::move(reopen_forgotten_nodes(site, dry_run), std::back_inserter(removed));
  if (!site.uses_exec()) std::ranges::move(sweep_offices(site, dry_run), std::back_inserter(removed));
  if (is_bucket(site.target.shared)) {
    std::ranges::move(sweep_bucket(site.target.shared, site.context.home, dry_run), std::back_inserter(removed));
  } else if (!site.target.shared.empty()) {
    sweep_volume(site, dry_run, removed);
  }
  return removed;
}

}  // namespace shakedown::backend::kubernetes
