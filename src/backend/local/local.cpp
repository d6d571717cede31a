// The back end that runs every host of a job on this machine.
#include <map>

#include "backend/host_runner.h"
#include "backend/local/attempt.h"
#include "backend/registry.h"
#include "backend/roles.h"
#include "base/error.h"
#include "base/json.h"

namespace shakedown::backend {
namespace {

class Local final : public Backend {
 public:
  explicit Local(const Context& context) : context_(context), machine_(context.cache) {}

  void check(const JobSpec& job) override { require_secrets(job); }

  std::vector<Examination> examine() override {
    const auto bash = find_program("bash");
    const auto observed = machine_.observe({.source = "/"});
    return {{bash.has_value(), "bash", bash ? bash->string() : "not on PATH; install it"},
            {observed != nullptr, "host runner",
             observed ? observed->hardware
                      : fmt::format("{} does not run; set SHAKEDOWN_CACHE to a folder that allows programs",
                                    machine_.runner().native())}};
  }

  // A local job's runner ends it, so nothing is left to expire.
  std::vector<std::string> sweep(bool) override { return {}; }

  std::string shared_place(const JobSpec&, const fs::path& local_folder) const override { return local_folder; }

  std::string manifest(const Launch& launch) const override {
    return fmt::format("job: {}\nstack: {}\nhosts: {}\nfolder: {}\n{}", dump_json(launch.job.name),
                       dump_json(launch.job.work.stack.name), launch.job.where.total_hosts(),
                       dump_json((fs::path(launch.job.work.source) / launch.job.work.workdir).string()),
                       describe_scripts(launch));
  }

  void submit(const Launch& launch, Observer& observer) override {
    attempts_.try_emplace(launch.resource, context_, machine_, launch, observer).first->second.begin();
  }

  void attach(const Launch& launch, Observer& observer) override { submit(launch, observer); }
  void stop(const Launch& launch, Stop how) override { attempts_.at(launch.resource).stop(how); }
  void instruct(const Launch& launch, int host, const std::string& request) override {
    attempts_.at(launch.resource).instruct(host, request);
  }

  Program enter(const Launch&, std::vector<std::string> command, bool) override { return {std::move(command)}; }

  void release(const Launch& launch, Released done) override {
    const auto forget = [this, &launch, done = std::move(done)] {
      attempts_.erase(launch.resource);
      done("");
    };
    if (launch.job.work.stack.lock.empty() && launch.job.roles.empty()) return context_.loop.post(forget);
    context_.loop.offload([this, &launch] { end_leases(launch, context_); }, forget);
  }

 private:
  Context context_;
  LocalMachine machine_;
  std::map<std::string, LocalAttempt> attempts_;
};

}  // namespace

std::unique_ptr<Backend> make_local(const TargetSpec&, const Context& context) {
  return std::make_unique<Local>(context);
}

}  // namespace shakedown::backend
