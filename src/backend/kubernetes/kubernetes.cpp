// The back end that runs each attempt as a JobSet, or as an Indexed Job where the cluster has no JobSet.
#include <algorithm>

#include "backend/failures.h"
#include "backend/host_runner.h"
#include "backend/kubernetes/attempt.h"
#include "backend/kubernetes/eviction.h"
#include "backend/kubernetes/office.h"
#include "backend/kubernetes/preflight.h"
#include "backend/kubernetes/sweep.h"
#include "backend/registry.h"
#include "backend/transfer/shared.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "base/yaml_emitter.h"
#include "model/roles.h"

namespace shakedown::backend {
namespace kubernetes {
namespace {

using namespace std::chrono_literals;

class Kubernetes final : public Backend {
 public:
  Kubernetes(const TargetSpec& target, const Context& context) : site_(target, context) {}

  void check(const JobSpec& job) override {
    JobSpec from_here = job;
    std::erase_if(from_here.work.secrets,
                  [&](const auto& name) { return settings_of(job).secret_variables.contains(name); });
    require_secrets(from_here);
    require_shared(job);
    const std::scoped_lock lock(mutex_);
    for (const Examination& found : shapes_.empty() ? examine_cluster(site_) : std::vector<Examination>()) {
      if (!found.ok) reject("target \"{}\": {}: {}", site_.target.name, found.subject, found.detail);
    }
    std::string shape;
    for (const JobSpec& role : role_jobs(job)) {
      shape += fmt::format("{} {} {} {} {} {} {}\n", role.where.accelerator, role.where.hosts, role.where.slices,
                           role.where.resources.cpu.value_or(0), role.where.resources.memory.value_or(0),
                           role.work.stack.image, role.work.stack.publish.tags.empty());
    }
    for (const Role& role : job.roles) shape += role.name + "\n";
    if (!shapes_.contains(shape)) rehearse(site_, job);
    shapes_.insert(shape);
  }

  std::vector<Examination> examine() override { return examine_cluster(site_); }

  std::vector<std::string> sweep(bool dry_run) override { return sweep_site(site_, dry_run); }

  std::string shared_place(const JobSpec& job, const fs::path& local_folder) const override {
    return shared_in_pods(job, site_.context.home, local_folder);
  }

  std::string manifest(const Launch& launch) const override {
    const Kind kind = settings_of(launch.job).jobset == false ? Kind::job : Kind::jobset;
    return yaml::dump(render(launch, site_.marks(launch.job), kind));
  }

  void submit(const Launch& launch, Observer& observer) override {
    attempts_.try_emplace(launch.resource, site_, launch, observer);
  }

  void attach(const Launch& launch, Observer& observer) override { submit(launch, observer); }
  void stop(const Launch& launch, Stop how) override { attempts_.at(launch.resource).stop(how); }
  void instruct(const Launch& launch, int host, const std::string& request) override {
    attempts_.at(launch.resource).instruct(host, request);
  }

  void evict(const Launch& launch, int host, bool drain, const std::function<void(const std::string&)>& done) override {
    Loop& loop = site_.context.loop;
    const Pod* found = attempts_.at(launch.resource).pod(host);
    const Pod pod = found != nullptr ? *found : Pod();
    const auto ask = [this, resource = launch.resource, pod, drain] {
      if (pod.name.empty()) throw SystemError("the host has no pod");
      evictor_.evict(resource, pod, drain);
    };
    const bool comes_back = drain && launch.job.work.recovery == Recovery::in_place;
    offload_guarded(
        loop, ask, [this, &loop, resource = launch.resource, pod, comes_back, done](const std::string& refusal) {
          if (!attempts_.contains(resource)) return;
          done(refusal);
          // If this fails, release() tries again.
          if (comes_back)
            offload_guarded(loop, [=, this] { evictor_.reopen_once_gone(resource, pod); }, [](const std::string&) {});
        });
  }

  Program enter(const Launch& launch, std::vector<std::string> command, bool on_a_terminal) override {
    return site_.api.exec_program(attempts_.at(launch.resource).pod_name(0), command, on_a_terminal);
  }

  // What cannot be deleted now ends by itself after `keep`, and is left to `gc`.
  void release(const Launch& launch, Released done) override {
    const auto find_kind = [this, stored = Handle::parse(launch.handle).kind]() -> std::optional<Kind> {
      try {
        site_.api.open();
        return stored ? *stored : site_.kind();
      } catch (const std::runtime_error&) {
        return std::nullopt;
      }
    };
    offload_result(site_.context.loop, find_kind, [this, &launch, done = std::move(done)](std::optional<Kind> kind) {
      std::vector<Request> requests;
      if (const auto attempt = attempts_.find(launch.resource); kind && attempt != attempts_.end()) {
        for (const std::string& pod : attempt->second.stranded_pods())
          requests.push_back(forced_deletion_of(site_.api, pod));
      }
      if (kind) {
        // After an outage, the cluster's garbage collector can lose track of the pods, which would hold their nodes.
        const std::string selector = url_encoded(fmt::format("{}={}", kAttemptLabel, launch.resource));
        requests.push_back({"DELETE", site_.api.path("pods") + "?labelSelector=" + selector});
        requests.push_back(deletion_of(site_.api, *kind, launch.resource));
      }
      send_from_last(launch, std::move(requests), done, kind ? "" : "the cluster does not answer");
    });
  }

 private:
  void finish_release(const Launch& launch, const Released& done, const std::string& trouble) {
    deletions_.erase(launch.resource);
    const auto attempt = attempts_.find(launch.resource);
    Post* post = attempt == attempts_.end() ? nullptr : attempt->second.post();
    attempts_.erase(launch.resource);
    const auto withdraw = [this, &launch, post] {
      if (std::ranges::count(launch.job.work.interrupts, Disruption::drain, &Interrupt::way) > 0) {
        site_.api.open();
        evictor_.release(launch.resource);
      }
      withdraw_parcel(site_, launch, post);
    };
    offload_guarded(site_.context.loop, withdraw, [this, &launch, done, trouble](const std::string& error) {
      if (trouble.empty() && error.empty()) return done("");
      done(fmt::format("{} may be left on target \"{}\": {}; `shakedown gc` removes it once it has expired",
                       launch.resource, site_.target.name, trouble.empty() ? error : trouble));
    });
  }

  void send_from_last(const Launch& launch, std::vector<Request> requests, const Released& done,
                      const std::string& trouble) {
    if (requests.empty()) return finish_release(launch, done, trouble);
    const Request request = std::move(requests.back());
    requests.pop_back();
    // Deleting pods is a precaution that needs a right of its own, so a refusal of that is no trouble.
    const bool of_pods = request.path.starts_with(site_.api.path("pods"));
    const auto next = [this, &launch, requests, done, trouble, of_pods](const Reply& reply) {
      send_from_last(launch, requests, done, of_pods || reply.ok() || reply.status == 404 ? trouble : reason_of(reply));
    };
    deletions_[launch.resource] = std::make_unique<Errand>(site_, request, 2min, next);
  }

  Site site_;
  Evictor evictor_{site_};
  std::mutex mutex_;
  std::set<std::string> shapes_;  // of the jobs that the cluster has been shown
  std::map<std::string, Attempt> attempts_;
  std::map<std::string, std::unique_ptr<Errand>> deletions_;
};

}  // namespace
}  // namespace kubernetes

std::unique_ptr<Backend> make_kubernetes(const TargetSpec& target, const Context& context) {
  return std::make_unique<kubernetes::Kubernetes>(target, context);
}

}  // namespace shakedown::backend
