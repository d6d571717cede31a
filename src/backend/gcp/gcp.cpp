// The back end that creates TPU slices or VMs on Google Cloud for each attempt.
#include <set>

#include "backend/gcp/attempt.h"
#include "backend/gcp/upkeep.h"
#include "backend/host_runner.h"
#include "backend/ownership.h"
#include "backend/registry.h"
#include "backend/transfer/shared.h"
#include "base/error.h"
#include "base/text.h"

namespace shakedown::backend {
namespace {

class Gcp final : public Backend {
 public:
  Gcp(TargetSpec target, const Context& context)
      : target_(std::move(target)), context_(context), lookout_(context_, api_) {}

  void check(const JobSpec& job) override {
    require_secrets(job);
    require_shared(job);
    for (const Launch& rented : gcp::launches_to_rent({.job = job})) check_machines(rented.job);
  }

  std::vector<Examination> examine() override {
    std::vector<Examination> found = gcp::diagnose_here(api_, target_);
    if (found.back().ok) found.push_back(gcp::diagnose_project(api_, target_));
    return found;
  }

  std::vector<std::string> sweep(bool dry_run) override {
    std::vector<std::string> removed = gcp::sweep_zones(api_, target_, context_, dry_run);
    if (!is_bucket(target_.shared)) return removed;
    for (std::string& folder : sweep_bucket(target_.shared, context_.home, dry_run))
      removed.push_back(std::move(folder));
    return removed;
  }

  std::string shared_place(const JobSpec&, const fs::path& local_folder) const override {
    return shared_below(target_.shared, context_.home, local_folder);
  }

  std::string manifest(const Launch& launch) const override {
    std::string requests = launch.job.roles.empty() ? request_text(launch) : "requests:";
    for (const Launch& rented : gcp::launches_to_rent(launch)) {
      if (!launch.job.roles.empty())
        requests.append("\n  - ").append(replace_all(request_text(rented), "\n", "\n    "));
    }
    return fmt::format("{}\nfallback_zones: {}\nshared: {}\n{}", requests, dump_json(target_.gcp->fallback_zones),
                       dump_json(shared_place(launch.job, launch.shared)), describe_scripts(launch));
  }

  void submit(const Launch& launch, Observer& observer) override { attempt_of(launch).begin(observer); }
  void attach(const Launch& launch, Observer& observer) override { attempt_of(launch).begin(observer); }
  void stop(const Launch& launch, Stop how) override { attempt_of(launch).stop(how); }
  void instruct(const Launch& launch, int host, const std::string& request) override {
    attempt_of(launch).instruct(host, request);
  }

  Program enter(const Launch& launch, std::vector<std::string> command, bool on_a_terminal) override {
    return attempt_of(launch).first_link().session(command, on_a_terminal);
  }

  void release(const Launch& launch, Released done) override {
    attempt_of(launch).release([this, resource = launch.resource, done = std::move(done)](const std::string& left) {
      attempts_.erase(resource);
      done(left);
    });
  }

 private:
  void check_machines(const JobSpec& job) {
    gcp::require_machines(job);
    if (is_down_ || checked_types_.contains(gcp::type_of(job))) return;
    for (const Examination& found : gcp::diagnose_here(api_, target_)) {
      if (!found.ok) reject("target \"{}\" {}", target_.name, found.detail);
    }
    is_down_ = !gcp::check_project(api_, job);
    checked_types_.insert(gcp::type_of(job));
  }

  std::string request_text(const Launch& rented) const {
    gcp::require_machines(rented.job);
    const GcpSettings& settings = *target_.gcp;
    const gcp::Request request =
        gcp::create_request(rented.job, {rented.resource, settings.zone, owner_id(context_.home), current_time(),
                                         settings.ssh_key.empty() ? "THE-ATTEMPTS-PUBLIC-KEY" : ""});
    return fmt::format("method: {}\nurl: {}\nbody: {}", request.method, dump_json(gcp::url_of(request)),
                       replace_all(dump_json(request.body, 2), "\n", "\n  "));
  }

  gcp::Attempt& attempt_of(const Launch& launch) {
    return attempts_.try_emplace(launch.resource, gcp::Cloud{context_, api_, lookout_}, launch).first->second;
  }

  TargetSpec target_;
  Context context_;
  gcp::Api api_;
  gcp::Lookout lookout_;
  std::set<std::string> checked_types_;
  bool is_down_ = false;
  std::map<std::string, gcp::Attempt> attempts_;
};

}  // namespace

std::unique_ptr<Backend> make_gcp(const TargetSpec& target, const Context& context) {
  return std::make_unique<Gcp>(target, context);
}

}  // namespace shakedown::backend
