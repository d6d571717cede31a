#include "backend/ssh/attempt.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backend/failures.h"
#include "backend/host_runner.h"
#include "backend/roles.h"
#include "backend/transfer/shared.h"
#include "backend/transfer/source.h"
#include "base/text.h"
#include "model/roles.h"

namespace shakedown::backend::ssh {
namespace {

// In the attempt's folder. It is written before any host starts, so that without it none has.
constexpr const char* kCoordinatorName = "coordinator";

Failure not_collected(const std::string& error) {
  return failure_here(Cause::storage, "The job's output could not be collected.", error);
}

}  // namespace

Attempt::Attempt(const Context& context, const Launch& launch, Observer& observer, Links links)
    : context_(context),
      launch_(launch),
      observer_(observer),
      links_(std::move(links)),
      hosts_(links_.size()),
      roles_(role_launches(launch)) {}

void Attempt::begin() {
  const auto coordinator = std::make_shared<std::string>();
  const auto prepare = [this, coordinator] {
    shared_ = shared_below(launch_.job.where.target.shared, context_.home, launch_.shared);
    *coordinator = read_file_if_exists(launch_.folder / kCoordinatorName).value_or("");
    if (!coordinator->empty()) return;
    staging_.reserve(roles_.size());
    for (const Launch& role : roles_) staging_.push_back(staging_input(role, context_, shared_));
    note_bucket(shared_, launch_);
  };
  offload(prepare, [this, coordinator](const std::string& error) {
    prepared_ = true;
    coordinator_ = *coordinator;
    if (!error.empty()) return fail(0, failure_here(Cause::bad_config, "The suite's folder could not be sent.", error));
    if (coordinator_.empty()) {
      observer_.on_waiting("its machines are being reached, and given the suite's folder and the stack");
    } else {
      announce_start();
    }
    const bool pointless = coordinator_.empty() && (!stop_request_.empty() || done_ > 0);
    for (int host = 0; host < count(); ++host) {
      const auto result = read_file_if_exists(launch_.folder / protocol::result_name(host));
      if (result || pointless) finish(host, pointless || protocol::ended_well(*result));
      if (hosts_[host].done) continue;
      probe(host);
      if (!stop_request_.empty()) request(host, stop_request_);
    }
  });
}

void Attempt::probe(int host) {
  const auto then = [this, host](const Reply& reply) {
    const Probe& probe = hosts_[host].probe = read_probe(reply);
    if (!reply.ok()) return fail(host, call_failure(host, machine(host), reply));
    if (!coordinator_.empty()) return follow(host);
    if (runner_program(probe.architecture).empty())
      return fail(host, failure_here(Cause::bad_config, "The machine cannot run jobs.", probe.problem, host));
    std::ranges::count(probe.runners, runner_name(probe.architecture)) > 0 ? stage(host) : put_runner(host);
  };
  hosts_[host].errand = run_errand(context_.loop, errand_for(host, script().call({"probe"}), then));
}

void Attempt::put_runner(int host) {
  Errand errand = errand_for(host, script(), [this, host](const Reply& reply) {
    reply.ok() ? stage(host) : fail(host, call_failure(host, machine(host), reply));
  });
  errand.input = [this, architecture = hosts_[host].probe.architecture] {
    const std::string_view program = runner_program(architecture);
    Script put = script();
    put.set("runner", runner_name(architecture)).call({"put_runner", std::to_string(program.size())});
    Input& input = runners_[architecture];
    return input ? input : input = make_input(put.text(), program);
  };
  hosts_[host].errand = run_errand(context_.loop, std::move(errand));
}

void Attempt::stage(int host) {
  Errand errand = errand_for(host, script(), [this, host](const Reply& reply) {
    if (!reply.ok()) return fail(host, staging_failure(role_of(host), host, machine(host), reply));
    if (++staged_ == count()) start_all();
  });
  errand.input = [this, host] { return staging_[role_of_host(launch_.job, host)]; };
  hosts_[host].errand = run_errand(context_.loop, std::move(errand));
}

void Attempt::start_all() {
  coordinator_ = coordinator_of(links_, hosts_[0].probe);
  try_attempt_files([&] { write_file(launch_.folder / kCoordinatorName, coordinator_); });
  announce_start();
  for (int host = 0; host < count(); ++host) follow(host);
  staging_.clear();
  runners_.clear();
}

void Attempt::follow(int host) {
  Errand errand = errand_for(host, script(), [this, host](const Reply& reply) {
    reply.ok() ? collect(host) : fail(host, call_failure(host, machine(host), reply));
  });
  errand.append_to = launch_.folder / protocol::log_name(host);
  errand.input = [this, host] {
    Script all =
        stop_request_.empty() ? start_script(role_of(host), hosts_[host].probe, coordinator_, shared_) : script();
    return make_input(all.call({"follow", std::to_string(log_size(launch_, host))}).text());
  };
  hosts_[host].errand = run_errand(context_.loop, std::move(errand));
}

void Attempt::collect(int host) {
  const auto then = [this, host](const Reply& reply) {
    if (!reply.ok()) return fail(host, call_failure(host, machine(host), reply));
    const Report report = read_report(reply.out);
    if (std::cmp_greater(report.log_size, log_size(launch_, host))) {
      if (!std::exchange(hosts_[host].followed_again, true)) return follow(host);
      return fail(host, not_collected("the end of the log did not arrive"));
    }
    if (!protocol::ended_well(report.result) && done_ + 1 < count()) observer_.on_host_failed();
    const std::string folder = protocol::output_name(host);
    fetch(host, folder, choose_files(report.files, launch_.job.checks.collect, JobFolder::output),
          launch_.folder / folder, [this, host, report](std::optional<Failure> failure) {
            failure ? fail(host, std::move(*failure)) : keep_result(host, report);
          });
  };
  hosts_[host].errand = run_errand(context_.loop, errand_for(host, script().call({"report"}), then));
}

// Last of all, so that a host with a result here has all its files here.
void Attempt::keep_result(int host, const Report& report) {
  if (hosts_[host].done) return;
  if (report.got == "staged" && !stop_request_.empty()) return finish(host, true);
  if (report.result.empty()) return fail(host, missing_result(role_of(host), host, machine(host), report));
  const auto write = [folder = launch_.folder, host, result = report.result] {
    make_folders(folder / protocol::output_name(host));
    write_file(folder / protocol::result_name(host), result + "\n");
  };
  offload(write, [this, host](const std::string& error) {
    error.empty() ? finish(host, true) : fail(host, not_collected(error));
  });
}

void Attempt::fetch(int host, const std::string& from, const std::vector<std::string>& files, const fs::path& to,
                    const std::function<void(std::optional<Failure>)>& then) {
  if (files.empty()) return then(std::nullopt);
  const fs::path archive = launch_.folder / fmt::format(".arriving-{}.tar.gz", host);
  Errand errand = errand_for(host, script(), [this, host, archive, to, then](const Reply& reply) {
    const auto unpack = [archive, to, whole = reply.ok()] {
      if (whole) unpack_collected(archive, to);
      remove_tree(archive);
    };
    offload(unpack, [this, host, reply, then](const std::string& error) {
      if (!reply.ok()) return then(call_failure(host, machine(host), reply));
      then(error.empty() ? std::nullopt : std::optional(not_collected(error)));
    });
  });
  errand.append_to = archive;
  errand.input = [archive, text = script().call({"send", from}).text(), names = null_ended(files)] {
    remove_tree(archive);
    return make_input(text, names);
  };
  hosts_[host].errand = run_errand(context_.loop, std::move(errand));
}

void Attempt::stop(Stop how) {
  if (!stop_request_.empty()) return;
  stop_request_ = how == Stop::with_stack_dumps ? "dump" : "stop";
  if (!prepared_ || ending_) return;
  if (!coordinator_.empty()) {
    for (int host = 0; host < count(); ++host) request(host, stop_request_);
    return;
  }
  for (Host& host : hosts_) host.errand.reset();
  // The observer may not be told from within this call.
  offload([] {},
          [this](const std::string&) {
            for (int host = 0; host < count(); ++host) finish(host, true);
          });
}

void Attempt::instruct(int host, const std::string& line) { request(host, line); }

void Attempt::request(int host, const std::string& line) {
  if (hosts_[host].done) return;
  Errand errand = errand_for(host, script().call({"request", line}), [](const Reply&) {});
  errand.on_contact = nullptr;
  hosts_[host].requests.push_back(run_errand(context_.loop, std::move(errand)));
}

void Attempt::lose(int host, const Failure& why) {
  if (ending_ || hosts_[host].done) return;
  lost_.insert(host);
  fail(host, why);
}

void Attempt::fail(int host, Failure failure) {
  if (hosts_[host].done) return;
  if (failure.cause == Cause::node_lost && unheard_.contains(host)) lost_.insert(host);
  // The engine learns from this which machine to avoid.
  if (failure.host) announce_start();
  reported_.push_back(std::move(failure));
  const bool none_started = prepared_ && coordinator_.empty();
  for (int other = 0; other < count(); ++other) {
    if (other != host && none_started) finish(other, true);
  }
  finish(host, false);
}

void Attempt::finish(int host, bool well) {
  if (hosts_[host].done) return;
  hosts_[host] = {.done = true};
  note_contact(host, true);
  if (++done_ < count() && !well) observer_.on_host_failed();
  end_when_idle();
}

void Attempt::end_when_idle() {
  if (done_ < count() || offloaded_ > 0 || std::exchange(ending_, true)) return;
  collect_shared();
}

void Attempt::collect_shared() {
  if (is_bucket(shared_) && !coordinator_.empty()) {
    return offload(
        [this] { collect_bucket(shared_, launch_); },
        [this](const std::string& error) { end(error.empty() ? std::nullopt : std::optional(not_collected(error))); });
  }
  // An attempt that is known to have failed is not held up by machines that may be gone.
  if (shared_.empty() || coordinator_.empty() || !reported_.empty()) return end(std::nullopt);
  const int host = count() - 1;
  const auto then = [this, host](const Reply& reply) {
    if (!reply.ok()) return end(call_failure(host, machine(host), reply));
    const auto listed = split(reply.out, '\0');
    const std::vector<std::string> names(listed.begin(), listed.end());
    offload([this, names] { note_earlier_copies(launch_, names); },
            [this, host, names](const std::string& error) {
              if (!error.empty()) return end(not_collected(error));
              fetch(host, shared_, choose_files(names, launch_.job.checks.collect, JobFolder::shared), launch_.shared,
                    [this](std::optional<Failure> failure) { end(std::move(failure)); });
            });
  };
  hosts_[host].errand =
      run_errand(context_.loop, errand_for(host, script().set("shared", shared_).call({"list_shared"}), then));
}

void Attempt::end(std::optional<Failure> failure) {
  if (failure) reported_.push_back(std::move(*failure));
  observer_.on_ended({reported_});
}

void Attempt::announce_start() {
  if (std::exchange(announced_, true)) return;
  std::vector<std::string> names;
  for (const auto& link : links_) names.push_back(link->machine().name);
  observer_.on_started(names);
}

void Attempt::note_contact(int host, bool heard) {
  const bool all_were_heard = unheard_.empty();
  if (heard) {
    unheard_.erase(host);
  } else {
    unheard_.insert(host);
  }
  if (unheard_.empty() != all_were_heard && !ending_) observer_.on_contact(unheard_.empty());
}

Errand Attempt::errand_for(int host, const Script& script, Then then) {
  return {.link = links_[host],
          .name = host_name(launch_, host),
          .input = [text = script.text()] { return make_input(text); },
          .patience = launch_.job.where.target.ssh->link_timeout.value_or(kUsualLinkTimeout),
          .on_contact = [this, host](bool heard) { note_contact(host, heard); },
          .done = std::move(then)};
}

void Attempt::offload(Callback work, std::function<void(const std::string&)> then) {
  ++offloaded_;
  offload_guarded(context_.loop, std::move(work), [this, then = std::move(then)](const std::string& error) {
    then(error);
    --offloaded_;
    end_when_idle();
  });
}

}  // namespace shakedown::backend::ssh
