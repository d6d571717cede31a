// The back end for machines that the user's ssh reaches.
#include <algorithm>
#include <array>
#include <future>

#include "backend/host_runner.h"
#include "backend/ownership.h"
#include "backend/registry.h"
#include "backend/ssh/attempt.h"
#include "backend/ssh/pool.h"
#include "backend/ssh/seats.h"
#include "backend/transfer/shared.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "model/roles.h"

namespace shakedown::backend {
namespace {

using namespace std::chrono_literals;

// A machine that is off may come back while the job waits; a login that is refused will not get better.
bool may_come_back(const std::string& problem) {
  constexpr std::array kPassing = {"timed out",        "Connection refused", "No route to host",  "is unreachable",
                                   "Connection reset", "Connection closed",  "Temporary failure", "was lost"};
  return std::ranges::any_of(kPassing, [&](const char* text) { return contains(problem, text); });
}

// Waiting for a login takes no core, so this is not parallel_for.
void for_each_machine(size_t count, const std::function<void(size_t)>& work) {
  constexpr size_t kAtOnce = 32;
  for (size_t first = 0; first < count; first += kAtOnce) {
    std::vector<std::future<void>> calls;
    for (size_t i = first; i < std::min(count, first + kAtOnce); ++i)
      calls.push_back(std::async(std::launch::async, work, i));
    for (std::future<void>& call : calls) call.get();
  }
}

class Ssh final : public Backend {
 public:
  Ssh(TargetSpec target, const Context& context)
      : target_(std::move(target)), context_(context), pool_(target_, context_) {}

  void check(const JobSpec& job) override {
    require_secrets(job);
    require_shared(job);
    if (probes_.empty()) {
      if (const std::string missing = ssh::missing_for_ssh(target_); !missing.empty())
        reject("target \"{}\" {}", target_.name, missing);
      probes_ = probe_all();
    }
    const std::vector<const StackSpec*> stacks = stacks_of(job);
    const auto boxed = std::ranges::find_if(stacks, &StackSpec::has_image);
    std::vector<std::string> usable;
    std::string problems;
    for (size_t i = 0; i < probes_.size(); ++i) {
      const ssh::Probe& probe = probes_[i];
      const std::string& name = target_.ssh->machines[i];
      if (probe.problem.empty() && boxed != stacks.end() && probe.runtime.empty() && target_.ssh->host_setup.empty()) {
        reject(R"(stack "{}" is an image, but {} of target "{}" has no {}; install it, or use a pip stack)",
               (*boxed)->name, name, target_.name,
               target_.ssh->container_runtime.empty() ? "podman or docker" : target_.ssh->container_runtime);
      }
      if (probe.problem.empty() || may_come_back(probe.problem)) usable.push_back(name);
      if (!probe.problem.empty()) problems += fmt::format("\n  {}: {}", name, probe.problem);
    }
    if (ssh::fits_on(job, usable, pool_.slots())) return;
    if (usable.size() == probes_.size() && !target_.ssh->role_machines.empty())
      reject(R"(the roles of job {} do not fit the "role_machines" of target "{}")", job.name, target_.name);
    reject(
        "job {} needs {}, and too few machines of target \"{}\" can be used; see that `ssh MACHINE true` asks "
        "nothing{}",
        job.name, count_of(job.where.total_hosts(), "host"), target_.name, problems);
  }

  std::vector<Examination> examine() override {
    if (const std::string missing = ssh::missing_for_ssh(target_); !missing.empty()) return {{false, "tools", missing}};
    probes_ = probe_all();
    std::vector<Examination> found;
    for (size_t i = 0; i < probes_.size(); ++i) {
      const ssh::Probe& probe = probes_[i];
      const std::string state =
          fmt::format("{}, {}, {} running", probe.architecture,
                      probe.runtime.empty() ? "no container runtime" : probe.runtime, count_of(probe.busy, "host"));
      found.push_back({probe.problem.empty(), target_.ssh->machines[i], probe.problem.empty() ? state : probe.problem});
    }
    return found;
  }

  std::vector<std::string> sweep(bool dry_run) override {
    if (const std::string missing = ssh::missing_for_ssh(target_); !missing.empty()) throw SystemError("it " + missing);
    const auto& members = pool_.members();
    std::vector<ssh::Reply> replies(members.size());
    for_each_machine(members.size(), [&](size_t i) { replies[i] = sweep_machine(*members[i].link, dry_run); });
    const auto reached = std::ranges::find_if(replies, &ssh::Reply::ok);
    if (reached == replies.end()) throw SystemError(replies[0].complaint());
    std::vector<std::string> removed = sweep_shared(*members[reached - replies.begin()].link, dry_run);
    for (size_t i = 0; i < members.size(); ++i) {
      for (const std::string_view line : split_lines(replies[i].out))
        removed.push_back(fmt::format("{} on {}", line, target_.ssh->machines[i]));
    }
    return removed;
  }

  std::string shared_place(const JobSpec&, const fs::path& local_folder) const override {
    return shared_below(target_.shared, context_.home, local_folder);
  }

  std::string manifest(const Launch& launch) const override {
    return fmt::format("machines: {}\nhosts: {}\nshared: {}\n{}", dump_json(target_.ssh->machines),
                       launch.job.where.total_hosts(), dump_json(shared_place(launch.job, launch.shared)),
                       describe_scripts(launch));
  }

  void submit(const Launch& launch, Observer& observer) override {
    Entry& entry = entries_[launch.resource];
    entry.observer = &observer;
    const auto placed = [this, &launch, &entry](ssh::Links links) {
      std::string handle;
      for (const auto& link : links) handle += link->machine().name + "\n";
      entry.observer->on_handle(handle);
      entry.links = std::move(links);
      begin(launch, entry);
    };
    const auto refused = [&entry](Failure failure) {
      std::exchange(entry.observer, nullptr)->on_ended({{std::move(failure)}});
    };
    entry.placement = std::make_unique<ssh::Seating>(context_.loop, pool_, launch, observer, placed, refused);
  }

  void attach(const Launch& launch, Observer& observer) override {
    if (launch.handle.empty()) return submit(launch, observer);
    Entry& entry = entries_[launch.resource];
    entry.observer = &observer;
    entry.links = links_in(launch.handle);
    for (const auto& link : entry.links) entry.slots.push_back(pool_.take_slot(link->machine().name));
    begin(launch, entry);
  }

  void stop(const Launch& launch, Stop how) override {
    Entry& entry = entries_.at(launch.resource);
    if (entry.attempt) return entry.attempt->stop(how);
    entry.placement.reset();
    if (Observer* observer = std::exchange(entry.observer, nullptr))
      context_.loop.post([observer] { observer->on_ended({}); });
  }

  void instruct(const Launch& launch, int host, const std::string& request) override {
    entries_.at(launch.resource).attempt->instruct(host, request);
  }

  Program enter(const Launch& launch, std::vector<std::string> command, bool on_a_terminal) override {
    return entries_.at(launch.resource).links.at(0)->session(command, on_a_terminal);
  }

  void release(const Launch& launch, Released done) override {
    Entry& entry = entries_[launch.resource];
    if (entry.links.empty()) entry.links = links_in(launch.handle);
    const auto left = std::make_shared<size_t>(entry.links.size() + 1);
    const Callback one_less = [this, left, &entry, resource = launch.resource, done = std::move(done)] {
      if (--*left > 0) return;
      const std::string machines = join(entry.not_cleared, ", ");
      entries_.erase(resource);
      done(machines.empty()
               ? ""
               : fmt::format("{} could not be removed from {}; a later job there, or `shakedown gc`, removes it",
                             resource, machines));
    };
    for (int host = 0; host < std::ssize(entry.links); ++host) {
      entry.removals.push_back(remove_host(entry, host, ssh::host_name(launch, host), one_less));
    }
    context_.loop.post(one_less);
  }

 private:
  struct Entry {
    Observer* observer = nullptr;  // none once an attempt that was never placed has ended
    std::unique_ptr<ssh::Seating> placement;
    std::vector<Fd> slots;  // after attaching
    ssh::Links links;
    std::unique_ptr<ssh::Attempt> attempt;
    std::vector<Pending> removals;
    std::vector<std::string> not_cleared;  // machines
  };

  void begin(const Launch& launch, Entry& entry) {
    entry.attempt = std::make_unique<ssh::Attempt>(context_, launch, *entry.observer, entry.links);
    entry.attempt->begin();
  }

  ssh::Links links_in(const std::string& handle) const {
    ssh::Links links;
    for (const std::string_view machine : split_lines(handle)) links.push_back(pool_.link_to(std::string(machine)));
    return links;
  }

  Pending remove_host(Entry& entry, int host, const std::string& name, const Callback& done) {
    const std::shared_ptr<ssh::Link>& link = entry.links[host];
    const bool lost = entry.attempt && entry.attempt->lost_hosts().contains(host);
    const auto then = [this, &entry, machine = link->machine().name, name, done](const ssh::Reply& reply) {
      if (!reply.ok()) {
        pool_.abandon(machine, name);
        if (std::ranges::count(entry.not_cleared, machine) == 0) entry.not_cleared.push_back(machine);
      }
      done();
    };
    if (lost) return context_.loop.after(0ms, [then] { then({.status = 255}); });
    const auto input = [text = ssh::Script(target_).call({"remove", name}).text()] { return ssh::make_input(text); };
    return ssh::run_errand(context_.loop, {.link = link, .name = name, .input = input, .patience = 5s, .done = then});
  }

  std::vector<ssh::Probe> probe_all() {
    const auto& members = pool_.members();
    std::vector<ssh::Probe> probes(members.size());
    const std::string script = ssh::Script(target_).call({"probe"}).text();
    for_each_machine(members.size(), [&](size_t i) { probes[i] = ssh::read_probe(members[i].link->call(script)); });
    return probes;
  }

  ssh::Reply sweep_machine(const ssh::Link& link, bool dry_run) const {
    const std::vector<std::string> abandoned = pool_.abandoned_on(link.machine().name);
    ssh::Script script(target_);
    for (const std::string& name : abandoned) {
      script.call({"echo", "attempt " + name});
      if (!dry_run) script.call({"remove", name});
    }
    const std::string now = std::to_string(current_time().time_since_epoch() / 1s);
    const ssh::Reply reply =
        link.call(script.call({"sweep", owner_id(context_.home), now, dry_run ? "false" : "true"}).text());
    if (reply.ok() && !dry_run) pool_.forget_abandoned(link.machine().name, abandoned);
    return reply;
  }

  std::vector<std::string> sweep_shared(const ssh::Link& link, bool dry_run) const {
    if (target_.shared.empty()) return {};
    if (is_bucket(target_.shared)) return sweep_bucket(target_.shared, context_.home, dry_run);
    const std::string root = shared_root(target_.shared, context_.home);
    const ssh::Reply listed = link.call(ssh::Script(target_).call({"ls", "-1", root}).text());
    std::vector<std::string> folders;
    ssh::Script script(target_);
    for (const std::string_view name : split_lines(listed.out)) {
      if (!is_given_up(name, context_.home)) continue;
      folders.push_back(fmt::format("{}/{}", root, name));
      script.call({"delete", folders.back(), folders.back() + ".since"});
    }
    if (dry_run || folders.empty()) return folders;
    if (const ssh::Reply reply = link.call(script.text()); !reply.ok()) throw SystemError(reply.complaint());
    return folders;
  }

  TargetSpec target_;
  Context context_;
  ssh::Pool pool_;
  std::vector<ssh::Probe> probes_;
  std::map<std::string, Entry> entries_;
};

}  // namespace

std::unique_ptr<Backend> make_ssh(const TargetSpec& target, const Context& context) {
  return std::make_unique<Ssh>(target, context);
}

}  // namespace shakedown::backend
