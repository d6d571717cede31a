#include "backend/local/attempt.h"

#include <unistd.h>

#include <algorithm>

#include "backend/failures.h"
#include "backend/host_runner.h"
#include "backend/local/compile_hooks.h"
#include "backend/roles.h"
#include "base/error.h"
#include "base/machine.h"
#include "model/roles.h"
#include "protocol/processes.h"
#include "stack/build/prepare.h"

namespace shakedown::backend {
namespace {

Failure lost_host(const fs::path& folder, int host) {
  constexpr uintmax_t kNextToNothing = 1 << 20;
  std::error_code ignored;
  const bool full = fs::space(folder, ignored).available < kNextToNothing;
  return {.cause = full ? Cause::storage : Cause::node_lost,
          .host = host,
          .hint = full ? "The disk is full: free some space (`shakedown gc` removes old runs)."
                       : "The host's runner was killed, or the machine restarted, before it could write a result.",
          .evidence = {{protocol::result_name(host), 0, "the result file is missing"}}};
}

Failure unstarted_container(const fs::path& folder, int host) {
  const std::string log = read_file_end(folder / protocol::log_name(host), 1 << 16);
  return {.cause = Cause::image_pull,
          .host = host,
          .hint = "The image's container did not start. See whether podman or docker can run it by hand.",
          .evidence = {last_line_of(protocol::log_name(host), log)}};
}

}  // namespace

LocalAttempt::LocalAttempt(const Context& context, LocalMachine& machine, const Launch& launch, Observer& observer)
    : context_(context), machine_(machine), launch_(launch), observer_(observer) {}

void LocalAttempt::begin() {
  offload_guarded(
      context_.loop, [this] { prepare(); },
      [this](const std::string& error) {
        error.empty() ? start_hosts() : observer_.on_ended({{not_made_ready(error)}, ending_.known});
      });
}

void LocalAttempt::prepare() {
  const std::vector<Launch> roles = role_launches(launch_);
  images_.resize(roles.size());
  std::ranges::transform(roles, images_.begin(), &Launch::image);
  for (const std::string& image : images_) {
    if (!image.empty()) containers_.try_emplace(image, stack::ContainerRuntime::for_image(image));
  }
  // In a container, or with roles, each host observes its stack for itself.
  const auto observe = [this](const protocol::AttemptSpec& of) {
    return containers_.empty() && launch_.job.roles.empty() ? machine_.observe(of) : nullptr;
  };
  std::vector<protocol::AttemptSpec> specs(roles.size());
  if (protocol::decode(read_file_if_exists(launch_.folder / protocol::kSpecName).value_or(""), specs[0])) {
    // The first observation went with the process that made it.
    ending_.known = observe(specs[0]);
    return;
  }
  port_ = reserve_port();
  std::ranges::transform(roles, specs.begin(), [this](const Launch& role) { return spec_of(role); });
  ending_.known = observe(specs[0]);
  if (ending_.known) {
    const protocol::ObservedStack& stack = ending_.known->stack;
    specs[0].known_stack = {stack.python, stack.folders, stack.stamp};
  }
  for (protocol::AttemptSpec& spec : specs) spec.coordinator = "127.0.0.1:" + std::to_string(port_.number);
  write_attempt_specs(launch_, specs);
}

protocol::AttemptSpec LocalAttempt::spec_of(const Launch& role) const {
  protocol::AttemptSpec spec = attempt_spec(role);
  spec.source = role.job.work.source;
  spec.shared = role.shared;
  spec.one_machine = true;
  if (role.job.work.compile_only) add_compile_hooks(role, spec);
  spec.stack_folder = stack::lease(role.job.work.stack.lock, role.folder, {context_.home, context_.cache});
  return spec;
}

const stack::ContainerRuntime* LocalAttempt::runtime_of(int host) const {
  const auto found = containers_.find(images_[role_of_host(launch_.job, host)]);
  return found == containers_.end() ? nullptr : &found->second;
}

void LocalAttempt::start_hosts() {
  running_ = launch_.job.where.total_hosts();
  const bool may_start = !stopping_;
  if (may_start) observer_.on_started(std::vector(static_cast<size_t>(running_), this_machines_name()));
  for (int host = 0; host < launch_.job.where.total_hosts(); ++host) {
    const Program runner{{machine_.runner(), "run", launch_.folder, std::to_string(host)}};
    HostProcess& process = hosts_.emplace_back(context_.loop, launch_.folder, host);
    const auto ended = [this, host] { on_host_ended(host); };
    const auto start = [&] {
      if (const stack::ContainerRuntime* runtime = runtime_of(host)) {
        stack::Container container = container_of(host);
        container.command = runner.arguments;
        process.ensure_started_by_proxy(runtime->run(container), !stopping_, ended);
      } else {
        process.ensure_started(runner, !stopping_, ended);
      }
    };
    if (std::string error = try_attempt_files(start); !error.empty()) {
      ending_.reported.push_back(not_made_ready(std::move(error)));
      observer_.on_host_failed();
      context_.loop.post([this] { end_if_last(); });
    }
    if (stopping_) process.signal(protocol::kStopSignal);
  }
}

// The home holds the attempt's folder, its shared folder, and those of the jobs that it needs.
stack::Container LocalAttempt::container_of(int host) const {
  return {.image = images_[role_of_host(launch_.job, host)],
          .name = fmt::format("{}-{}", launch_.resource, host),
          .folders = {launch_.job.work.source, fs::absolute(context_.home)},
          .read_only = {machine_.runner()},
          .variables = launch_.job.work.secrets};
}

void LocalAttempt::stop(Stop how) {
  stopping_ = true;
  for (HostProcess& host : hosts_)
    host.signal(how == Stop::with_stack_dumps ? protocol::kDumpSignal : protocol::kStopSignal);
}

void LocalAttempt::instruct(int host, const std::string& line) {
  try_attempt_files([&] { append_file(launch_.folder / protocol::kRequestsName, line + "\n"); });
  // The signal would end a runner that has only just started. One that has not printed yet finds the line by itself.
  if (!stopping_ && log_size(launch_, host) > 0) hosts_.at(host).signal(protocol::kRequestSignal);
}

void LocalAttempt::on_host_ended(int host) {
  const fs::path file = launch_.folder / protocol::result_name(host);
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored) || access(file.c_str(), R_OK) != 0) return clean_up_after(host);
  if (running_ > 1 && !protocol::ended_well(read_file(file))) observer_.on_host_failed();
  end_if_last();
}

void LocalAttempt::clean_up_after(int host) {
  std::error_code ignored;
  // A runner that is stopped before it has begun leaves no result either.
  const bool began = fs::is_symlink(launch_.folder / protocol::pid_name(host), ignored);
  if (!stopping_ || began) {
    ending_.reported.push_back(runtime_of(host) != nullptr && !began ? unstarted_container(launch_.folder, host)
                                                                     : lost_host(launch_.folder, host));
  }
  if (running_ > 1) observer_.on_host_failed();
  context_.loop.offload(
      [this, host] {
        protocol::kill_orphans(launch_.folder / protocol::output_name(host));
        if (const stack::ContainerRuntime* runtime = runtime_of(host)) runtime->remove(container_of(host).name);
      },
      [this] { end_if_last(); });
}

void LocalAttempt::end_if_last() {
  if (--running_ == 0) observer_.on_ended(ending_);
}

}  // namespace shakedown::backend
