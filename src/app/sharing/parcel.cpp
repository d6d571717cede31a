#include "app/sharing/parcel.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "model/roles.h"
#include "model/shared_form.h"
#include "stack/build/lock.h"
#include "store/history/received.h"

namespace shakedown::app {
namespace {

// Calls `change` for the id in each "job 12", "logs 12" and "bisect 12 15" of the job's sentences.
void for_each_mention(JobRecord& job, const std::function<JobId(JobId)>& change) {
  static const RE2 kMention(R"((?s)(.*?\b(?:job|logs|bisect) )(\d{1,15})\b(?: (\d{1,15})`)?)");
  const auto rewrite = [&](std::string& text) {
    re2::StringPiece rest(text);
    std::string changed;
    for (std::string lead, first, second; RE2::Consume(&rest, kMention, &lead, &first, &second);) {
      changed += fmt::format("{}{}", lead, change(*parse_int(first)));
      if (!second.empty()) changed += fmt::format(" {}`", change(*parse_int(second)));
    }
    text = changed.append(rest.data(), rest.size());
  };
  rewrite(job.reason);
  for (std::string& note : job.history_notes) rewrite(note);
  for (Doubt& doubt : job.doubts) rewrite(doubt.text);
}

Json mentioned_jobs(store::Store& store, std::vector<JobRecord> jobs) {
  Json uuids = Json::object();
  for (JobRecord& job : jobs) {
    for_each_mention(job, [&](JobId id) {
      if (id <= 0 || id >= store.next_job_id() || uuids.contains(std::to_string(id))) return id;
      const JobRecord other = store.load_job(id);
      uuids[std::to_string(id)] = store::shared_uuid(store, other, store.load_run(other.run, false).started);
      return id;
    });
  }
  return uuids;
}

}  // namespace

Json pack_run(store::Store& store, const RunRecord& run, const std::vector<JobRecord>& jobs) {
  Json packed = {{"run", shared_run_json(run)},
                 {"mentions", mentioned_jobs(store, jobs)},
                 {"jobs", Json::array()},
                 {"locks", Json::object()}};
  for (const JobRecord& job : jobs) {
    packed["jobs"].emplace_back(shared_job_json(job))["uuid"] = store::shared_uuid(store, job, run.started);
    for (const StackSpec* used : stacks_of(job.spec)) {
      if (used->lock.empty() || packed["locks"].contains(used->lock)) continue;
      if (const auto lock = stack::find_lock(store.home(), used->lock))
        packed["locks"][used->lock] = stack::lock_file_text({{.lock = *lock}});
    }
  }
  return packed;
}

UnpackedRun unpack_run(store::Store& store, const Json& packed, const RunOptions& kind,
                       const std::function<void(const RunRecord&, JobRecord&)>& admit) {
  UnpackedRun unpacked{shared_run_from(packed.at("run"))};
  RunRecord& run = unpacked.record;
  run.options.kind = kind.kind;
  std::vector<std::string> uuids;
  for (const Json& each : packed.at("jobs")) {
    const auto known = store::find_shared_job(store, each.at("uuid"));
    unpacked.ids[each.at("id")] = known.value_or(store.next_job_id() + std::ssize(run.jobs));
    if (known) continue;
    run.jobs.push_back(shared_job_from(each));
    uuids.push_back(each.at("uuid"));
  }
  if (run.jobs.empty()) return unpacked;

  std::map<JobId, JobId> ours = unpacked.ids;
  for (const auto& [id, uuid] : packed.at("mentions").items()) {
    if (const auto known = store::find_shared_job(store, uuid)) ours.emplace(parse_int(id).value_or(0), *known);
  }
  const auto our_id = [&](JobId id) { return ours.contains(id) ? ours.at(id) : 0; };
  for (const auto& [id, text] : packed.at("locks").items())
    stack::save_lock(store.home(), stack::parse_resolution(text.get<std::string>(), "the lock " + id).lock);

  store.add_run(run);
  for (size_t index = 0; index < run.jobs.size(); ++index) {
    JobRecord& job = run.jobs[index];
    const auto is_impossible = [](const JobSpec& spec) {
      return spec.where.hosts < 1 || spec.where.slices < 1 || contains(spec.work.stack.lock, "/");
    };
    if (is_impossible(job.spec) || std::ranges::any_of(role_jobs(job.spec), is_impossible))
      reject("the job {} cannot have run as it is said to", job.spec.name);
    job.run = run.id;
    job.parent = our_id(job.parent);
    for (JobId& need : job.needs) need = our_id(need);
    std::erase(job.needs, 0);
    for_each_mention(job, our_id);
    if (admit) admit(run, job);
    store::add_received_job(store, job, uuids[index]);
  }
  store.end_run(run.id, *run.ended);
  return unpacked;
}

}  // namespace shakedown::app
