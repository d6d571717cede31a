// The back end for Slurm. The home, the cache and the suite must be on a file system that the nodes share.
#include <algorithm>
#include <set>

#include "backend/host_runner.h"
#include "backend/ownership.h"
#include "backend/registry.h"
#include "backend/roles.h"
#include "backend/slurm/attempt.h"
#include "backend/slurm/submission.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "model/roles.h"

namespace shakedown::backend {
namespace {

using namespace std::chrono_literals;

constexpr const char* kSlurmPrograms[] = {"sbatch", "squeue", "scancel", "sinfo"};
// Between two lists of jobs, however many jobs there are.
constexpr Duration kUsualListGap = 5s;
constexpr Duration kLeastListGap = 500ms;
// Everybody's pending jobs are a long list on a large cluster.
constexpr Duration kPlacesGap = 30s;

struct Queue {
  std::optional<slurm::JobsByName> jobs;
  std::optional<slurm::Places> places;
};

Queue ask_for_queue(bool with_places) {
  Queue queue{slurm::list_jobs()};
  if (!queue.jobs || !with_places) return queue;
  std::set<std::string> partitions;
  for (const auto& [name, job] : *queue.jobs) {
    if (job.state == "PENDING" && job.comment.starts_with("shakedown:")) partitions.insert(job.partition);
  }
  if (!partitions.empty()) queue.places = slurm::list_places(partitions);
  return queue;
}

class Slurm final : public Backend {
 public:
  Slurm(TargetSpec target, const Context& context) : target_(std::move(target)), context_(context) {}

  void check(const JobSpec& job) override {
    require_secrets(job);
    std::vector<std::string> request = slurm::request_options(job);
    const std::vector<const StackSpec*> stacks = stacks_of(job);
    const auto boxed = std::ranges::find_if(stacks, &StackSpec::has_image);
    if (!checked_.insert(join(request, " ") + (boxed != stacks.end() ? " image" : "")).second) return;
    for (const char* program : kSlurmPrograms) {
      if (!find_program(program))
        reject("target \"{}\" needs Slurm's {}, which is not on PATH; run Shakedown on a login node", target_.name,
               program);
    }
    if (boxed != stacks.end() && !contains(slurm::call({"srun", "--help"}).out, "--container-image")) {
      reject(
          "stack \"{}\" is an image, but the srun of target \"{}\" has no --container-image; install Pyxis, or use a "
          "pip stack",
          (*boxed)->name, target_.name);
    }
    if (controller_is_down_) return;
    request.insert(request.begin(), "sbatch");
    request.insert(request.end(), {"--test-only", "--wrap=true"});
    const ProgramResult answer = slurm::call(request);
    controller_is_down_ = slurm::is_passing_trouble(answer);
    // Nodes that are down or reserved may come back while the job waits.
    if (answer.ok() || controller_is_down_ || contains(answer.err, "Required node not available")) return;
    reject("Slurm would refuse job {} on target \"{}\": {}; correct the target's keys or the job's size", job.name,
           target_.name, slurm::complaint_of(answer));
  }

  std::vector<Examination> examine() override {
    for (const char* program : kSlurmPrograms) {
      if (!find_program(program)) return {{false, program, "not on PATH; run Shakedown on a login node"}};
    }
    std::vector<std::string> command = {"sinfo", "--noheader", "--summarize",
                                        "--format=%P is %a, with %F nodes allocated/idle/other/in all"};
    if (!target_.slurm->partition.empty()) command.push_back("--partition=" + target_.slurm->partition);
    const ProgramResult partitions = slurm::call(command);
    if (!partitions.ok()) return {{false, "controller", slurm::complaint_of(partitions)}};
    const bool accounting = slurm::call({"sacct", "--noheader", "--jobs=1"}).ok();
    return {{true, "controller", std::string(trim(slurm::call({"sinfo", "--version"}).out))},
            {contains(partitions.out, " is up"), "partition",
             partitions.out.empty() ? "there is none of this name; `sinfo` lists them"
                                    : replace_all(trim(partitions.out), "\n", "; ")},
            {true, "accounting", accounting ? "slurmdbd answers" : "no slurmdbd, which is not needed"}};
  }

  std::vector<std::string> sweep(bool dry_run) override {
    const auto jobs = slurm::list_jobs();
    if (!jobs) throw SystemError("squeue is missing, or the controller does not answer");
    const std::string owner = owner_id(context_.home);
    std::vector<std::string> removed;
    for (const auto& [name, job] : *jobs) {
      if (job.is_over() || !slurm::has_expired(job.comment, owner, context_.loop.now())) continue;
      if (dry_run || slurm::call({"scancel", job.id}).ok())
        removed.push_back(fmt::format("Slurm job {} ({})", job.id, name));
    }
    return removed;
  }

  std::string shared_place(const JobSpec&, const fs::path& local_folder) const override { return local_folder; }

  std::string manifest(const Launch& launch) const override {
    const auto options = slurm::sbatch_options(launch, "shakedown:OWNER:EXPIRY");
    const std::string script = slurm::batch_script(launch, slurm::places_for(context_));
    std::string text = "sbatch:\n";
    for (const std::string& option : options) text += "  - " + dump_json(option) + "\n";
    text += "script: |\n";
    for (const std::string_view line : split_lines(script)) text += fmt::format("  {}\n", line);
    return text + describe_scripts(launch);
  }

  void submit(const Launch& launch, Observer& observer) override { add(launch, observer).submit(); }
  void attach(const Launch& launch, Observer& observer) override { add(launch, observer).attach(); }
  void stop(const Launch& launch, Stop how) override { attempts_.at(launch.resource)->stop(how); }
  void instruct(const Launch& launch, int host, const std::string& request) override {
    attempts_.at(launch.resource)->instruct(host, request);
  }

  Program enter(const Launch& launch, std::vector<std::string> command, bool on_a_terminal) override {
    command.insert(command.begin(),
                   {"srun", "--quiet", "--overlap", "--jobid=" + launch.handle, "--nodes=1", "--ntasks=1",
                    "--relative=0", "--mpi=none", on_a_terminal ? "--pty" : "--unbuffered"});
    return {std::move(command)};
  }

  void release(const Launch& launch, Released done) override {
    attempts_.erase(launch.resource);
    context_.loop.offload(
        [this, &launch] {
          for (const Launch& role : role_launches(launch))
            remove_tree(launch.folder / slurm::name_for(role, slurm::kStackCopyName));
          end_leases(launch, context_);
        },
        [done = std::move(done)] { done(""); });
  }

 private:
  slurm::Attempt& add(const Launch& launch, Observer& observer) {
    const auto attempt =
        std::make_shared<slurm::Attempt>(context_, launch, observer, [this] { schedule_list(kLeastListGap); });
    attempts_[launch.resource] = attempt;
    schedule_list(kUsualListGap);
    return *attempt;
  }

  void schedule_list(Duration gap) {
    if (next_gap_ && *next_gap_ <= gap) return;
    next_gap_ = gap;
    if (!listing_) start_timer();
  }

  void start_timer() {
    next_list_ =
        context_.loop.after(std::max<Duration>(last_list_ + *next_gap_ - context_.loop.now(), 0ms), [this] { list(); });
  }

  // One squeue for all jobs, and one scancel for all that are to go.
  void list() {
    next_gap_.reset();
    // An attempt that is submitted while squeue runs may be missing from its answer.
    std::vector<std::shared_ptr<slurm::Attempt>> asking;
    for (const auto& [name, attempt] : attempts_) {
      if (attempt->awaits_list()) asking.push_back(attempt);
    }
    listing_ = true;
    const bool places_are_old = context_.loop.now() - last_places_ >= kPlacesGap;
    const auto ask = [wanted = !asking.empty(), places_are_old, ids = std::exchange(to_cancel_, {})]() mutable {
      ids.insert(ids.begin(), "scancel");
      if (ids.size() > 1) slurm::call(ids);
      return wanted ? ask_for_queue(places_are_old) : Queue();
    };
    offload_result(context_.loop, ask, [this, asking](const Queue& queue) {
      if (queue.places) {
        places_ = *queue.places;
        last_places_ = context_.loop.now();
      }
      for (const auto& attempt : asking) {
        if (queue.jobs) {
          std::ranges::move(attempt->on_list(*queue.jobs, places_), std::back_inserter(to_cancel_));
        } else {
          attempt->on_no_list();
        }
      }
      listing_ = false;
      last_list_ = context_.loop.now();
      if (!attempts_.empty()) next_gap_ = next_gap_.value_or(kUsualListGap);
      if (next_gap_) start_timer();
    });
  }

  TargetSpec target_;
  Context context_;
  std::set<std::string> checked_;
  bool controller_is_down_ = false;
  std::map<std::string, std::shared_ptr<slurm::Attempt>> attempts_;
  std::vector<std::string> to_cancel_;
  bool listing_ = false;
  Time last_list_;
  slurm::Places places_;
  Time last_places_;
  std::optional<Duration> next_gap_;
  Pending next_list_;
};

}  // namespace

std::unique_ptr<Backend> make_slurm(const TargetSpec& target, const Context& context) {
  return std::make_unique<Slurm>(target, context);
}

}  // namespace shakedown::backend
