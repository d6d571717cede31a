#include "backend/slurm/attempt.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/failures.h"
#include "backend/ownership.h"
#include "backend/roles.h"
#include "backend/slurm/submission.h"
#include "base/text.h"
#include "stack/build/remote.h"

namespace shakedown::backend::slurm {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRunnersStopWithin = 15s;
// A shared file system may show a result late, and a runner on a node that Slurm has lost may still write one.
constexpr Duration kLateResults = 5s;
constexpr size_t kMostLog = 1 << 20;

std::optional<Failure> stack_failure(const Launch& launch) {
  for (const Launch& role : role_launches(launch)) {
    const std::string log = name_for(role, kStackLogName);
    if (const auto output = read_file_if_exists(launch.folder / log))
      return stack::remote_build_failure(role.job, *output, log).as_failure();
  }
  return std::nullopt;
}

std::string why_it_waits(const Job& job, const Places& places, const JobSpec& spec) {
  if (job.state == "RUNNING") {
    return fmt::format("Slurm job {} has its nodes, and {}", job.id,
                       spec.work.stack.has_image() ? "they import the image"
                       : builds_on_node(spec)      ? "builds the stack"
                                                   : "starts its tasks");
  }
  std::string text = fmt::format("Slurm job {} is {}", job.id, job.state);
  if (job.reason != "None") text += fmt::format(" ({})", job.reason);
  if (job.state != "PENDING") return text;
  if (places.contains(job.id)) text += fmt::format(", {} in {}", places.at(job.id), job.partition);
  return job.start == "N/A" ? text : text + ", expected to start at " + job.start;
}

}  // namespace

Attempt::Attempt(const Context& context, const Launch& launch, Observer& observer, Callback hurry)
    : context_(context),
      launch_(launch),
      observer_(observer),
      hurry_(std::move(hurry)),
      aftermath_{.id = launch.handle},
      since_(context.loop.now()) {}

void Attempt::submit() {
  stage_ = Stage::submitting;
  offload_result(
      context_.loop, [this] { return submit_attempt(launch_, context_); },
      [this](const Submission& submission) {
        if (submission.refused) return end(submission.refused);
        stage_ = submission.id.empty() ? Stage::unsure : Stage::submitted;
        aftermath_.id = submission.id;
        if (!submission.id.empty()) observer_.on_handle(submission.id);
        if (!submission.trouble.empty()) tell_of_wait("Slurm has not taken the job yet: " + submission.trouble);
        if (stop_asked_) hurry_();
        schedule_look();
      });
}

void Attempt::attach() {
  hurry_();
  schedule_look();
}

void Attempt::request(const std::string& line) {
  // If this cannot be written, scancel follows.
  const auto write = [file = launch_.folder / protocol::kRequestsName, line] { append_file(file, line + "\n"); };
  offload_guarded(context_.loop, write, [](const std::string&) {});
}

// scancel signals every process at once, so the runners are asked first: they end the workload in order.
void Attempt::stop(Stop how) {
  if (stop_asked_) return;
  stop_asked_ = context_.loop.now();
  aftermath_.we_stopped_it = true;
  request(how == Stop::with_stack_dumps ? "dump" : "stop");
  hurry_();
}

void Attempt::schedule_look() {
  if (looking_) return;
  next_look_ = context_.loop.after(std::clamp<Duration>((context_.loop.now() - since_) / 20, 50ms, 1s), [this] {
    looking_ = true;
    if (context_.loop.now() - last_sign_of_life_ >= owner_timeout_of(launch_.job) / kSignsOfLife) {
      last_sign_of_life_ = context_.loop.now();
      offload_guarded(
          context_.loop, [file = launch_.folder / kOwnerName] { append_file(file, "."); }, [](const std::string&) {});
    }
    // Listing the folder, unlike asking for one name, makes NFS look again.
    const auto look = [folder = launch_.folder, started = !aftermath_.nodes.empty(), seen = finished_] {
      Sight sight;
      std::error_code ignored;
      for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        const std::string name = entry.path().filename();
        if (name == kNodesName && !started) {
          const std::string nodes = read_file(entry);
          for (const std::string_view node : split_lines(nodes)) sight.nodes.emplace_back(node);
        }
        const auto host = protocol::host_of_result(name);
        if (host >= 0 && !seen.contains(host)) sight.results[host] = protocol::ended_well(read_file(entry));
      }
      return sight;
    };
    // The attempt may end, and be released, while this is under way.
    offload_result(context_.loop, look, [self = shared_from_this()](const Sight& sight) { self->on_sight(sight); });
  });
}

void Attempt::on_sight(const Sight& sight) {
  looking_ = false;
  if (stage_ == Stage::ended || stage_ == Stage::submitting) return;
  if (!sight.nodes.empty()) {
    aftermath_.nodes = sight.nodes;
    if (stage_ != Stage::over) since_ = context_.loop.now();
    observer_.on_started(sight.nodes);
  }
  const bool was_bad = any_bad_;
  for (const auto& [host, good] : sight.results) {
    finished_.insert(host);
    any_bad_ |= !good;
  }
  const bool all_finished = std::ssize(finished_) >= launch_.job.where.total_hosts();
  if (all_finished && !any_bad_) return end(std::nullopt);
  if (any_bad_ && !was_bad && !all_finished) observer_.on_host_failed();
  if (any_bad_ && (all_finished || !was_bad)) hurry_();
  // The first look may have begun before the job was over.
  if (looks_since_over_ >= 0) ++looks_since_over_;
  if (looks_since_over_ > 1) {
    const bool never_ran = aftermath_.nodes.empty() && aftermath_.state != "COMPLETED";
    if (all_finished || never_ran || context_.loop.now() - since_ >= kLateResults) return conclude();
  }
  schedule_look();
}

void Attempt::tell_of_wait(const std::string& why) {
  if (aftermath_.nodes.empty()) observer_.on_waiting(why);
}

void Attempt::on_no_list() {
  if (stage_ == Stage::submitted) tell_of_wait("Slurm's controller does not answer");
}

std::vector<std::string> Attempt::on_list(const JobsByName& jobs, const Places& places) {
  if (!awaits_list()) return {};
  std::vector<std::string> live;
  std::string final_state;
  const auto [first, last] = jobs.equal_range(launch_.resource);
  for (auto job = first; job != last; ++job) {
    stage_ = Stage::submitted;
    if (aftermath_.id.empty()) observer_.on_handle(aftermath_.id = job->second.id);
    if (!job->second.is_over()) {
      live.push_back(job->second.id);
      tell_of_wait(why_it_waits(job->second, places, launch_.job));
    }
    // What befalls one component of a heterogeneous job only fails the others.
    const bool is_explained =
        final_state == "NODE_FAIL" || final_state == "PREEMPTED" || final_state == "OUT_OF_MEMORY";
    if (final_state.empty() || (job->second.id == aftermath_.id && !is_explained)) final_state = job->second.state;
  }
  if (!live.empty()) {
    if (!stop_asked_) return {};
    hurry_();
    const bool overdue = aftermath_.nodes.empty() || context_.loop.now() - *stop_asked_ > kRunnersStopWithin;
    return overdue ? live : std::vector<std::string>();
  }
  if (!aftermath_.id.empty() || fs::exists(launch_.folder / kLogName)) {
    job_is_over(final_state);
  } else if (stop_asked_) {
    end(std::nullopt);
  } else {
    next_look_.reset();
    submit();
  }
  return {};
}

void Attempt::job_is_over(const std::string& state) {
  stage_ = Stage::over;
  request("stop");
  offload_result(
      context_.loop,
      [known = aftermath_, state]() mutable {
        known.state = state.empty() && !known.id.empty() ? recorded_state(known.id) : state;
        if (known.state == "NODE_FAIL" && !known.nodes.empty()) known.lost_nodes = lost_nodes(known.nodes);
        return known;
      },
      [self = shared_from_this()](const Aftermath& known) {
        if (self->stage_ == Stage::ended) return;
        self->aftermath_.state = known.state;
        self->aftermath_.lost_nodes = known.lost_nodes;
        self->looks_since_over_ = 0;
        self->since_ = self->context_.loop.now();
        self->schedule_look();
      });
}

void Attempt::conclude() {
  for (int host = 0; host < launch_.job.where.total_hosts(); ++host) {
    if (!finished_.contains(host)) aftermath_.hosts_without_result.push_back(host);
  }
  offload_result(
      context_.loop,
      [this, known = aftermath_]() mutable {
        known.began = fs::exists(launch_.folder / kLogName);
        known.log = read_file_end(launch_.folder / kLogName, kMostLog);
        const auto failure = known.state == "FAILED" ? stack_failure(launch_) : std::nullopt;
        return failure ? failure : explain(known);
      },
      [this](std::optional<Failure> failure) { end(std::move(failure)); });
}

void Attempt::end(std::optional<Failure> failure) {
  stage_ = Stage::ended;
  next_look_.reset();
  Ending ending;
  if (failure) ending.reported.push_back(std::move(*failure));
  observer_.on_ended(ending);
}

}  // namespace shakedown::backend::slurm
