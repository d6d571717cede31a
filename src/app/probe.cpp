#include "app/probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <tuple>

#include "base/embedded.h"
#include "base/text.h"
#include "engine/new_run.h"
#include "engine/services.h"
#include "judge/devices.h"
#include "model/roles.h"
#include "protocol/attempt.h"

namespace shakedown::app {
namespace {

// The job that shows the most for the least: with an accelerator, with several hosts, with a stack, and then small.
JobSpec model_for(const suite::Plan& plan, const TargetSpec& target) {
  const auto cost = [](const JobSpec& job) {
    const int hosts = job.where.total_hosts();
    return std::tuple(!job.where.hardware, hosts == 1, job.work.stack.name == kSystemStack, hosts);
  };
  std::optional<JobSpec> best;
  for (size_t index = 0; index < plan.jobs().size(); ++index) {
    for (JobSpec& job : role_jobs(plan.spec(index, [](size_t) { return ""; }))) {
      if (job.where.target == target && (!best || cost(job) < cost(*best))) best = std::move(job);
    }
  }
  return *best;
}

JobSpec probe_like(const JobSpec& model) {
  using namespace std::chrono_literals;
  JobSpec job{.name = fmt::format("doctor-probe[target={}]", model.where.target.name),
              .test = "doctor-probe",
              .matrix = {{"target", model.where.target.name}},
              .work = {.stack = model.work.stack,
                       .source = model.work.source,
                       .run = std::string(data_file("probe/probe.sh")),
                       .env = model.work.env,
                       .secrets = model.work.secrets},
              .where = model.where,
              .checks = {.timeout = 10min, .retries = 0, .confirm = 0}};
  job.work.env["SHAKEDOWN_PROBE_PYTHON"] = data_file("probe/probe.py");
  Placement& where = job.where;
  const bool fixed_slice = where.hardware && where.hardware->hosts > 0;
  where.hosts = fixed_slice ? where.hosts : std::min(where.total_hosts(), 2);
  where.slices = fixed_slice ? std::min(where.slices, 2) : 1;
  where.processes = 1;
  where.mpi = false;
  where.queue_timeout = where.queue_timeout.value_or(30min);
  return job;
}

// What the hosts printed as "probe: WORD TEXT": for each word, each host's text.
using ProbeLines = std::map<std::string, std::map<int, std::string>>;

ProbeLines lines_of(const JobRecord& job) {
  constexpr std::string_view kMark = "probe: ";
  ProbeLines found;
  for (int host = 0; host < job.spec.where.total_hosts(); ++host) {
    const fs::path file = job.attempt_folder(job.attempts.back().number) / protocol::log_name(host);
    const std::string log = read_file_if_exists(file).value_or("");
    for (std::string_view line : split_lines(log)) {
      if (!line.starts_with(kMark)) continue;
      line.remove_prefix(kMark.size());
      found[std::string(line.substr(0, line.find(' ')))][host] = line.substr(line.find(' ') + 1);
    }
  }
  return found;
}

class ProbeReader {
 public:
  ProbeReader(const JobRecord& job, std::string shared) : job_(job), shared_(std::move(shared)) {}

  std::vector<report::Examined> read() {
    const bool has_doubt = job_.failure && job_.failure->cause == Cause::doubt;
    const bool ran = job_.verdict == Verdict::passed || has_doubt;
    if (!job_.attempts.empty()) lines_ = lines_of(job_);
    if (ran) {
      add(true, "job", fmt::format("job {} ran on {}", job_.id, join(job_.attempts.back().machines, ", ")));
      read_devices();
    } else {
      add(false, "job", why_it_failed());
    }
    read_network();
    if (ran) read_files();
    for (const std::string& warning : job_.warnings) add(false, "warning", warning);
    return std::move(found_);
  }

 private:
  void add(bool ok, const std::string& subject, std::string detail) {
    found_.push_back({job_.spec.where.target.name, ok, "probe: " + subject, std::move(detail)});
  }

  // Of the last host that said it, since the first only knows who did not come.
  std::string said(const std::string& word) {
    if (lines_[word].empty()) return "";
    return fmt::format("host {}: {}", lines_[word].rbegin()->first, lines_[word].rbegin()->second);
  }

  std::string why_it_failed() const {
    if (!job_.failure) return "it was cancelled";
    const Failure& failure = *job_.failure;
    return fmt::format("{}: {} {} See `shakedown status --job {}`.", name_of(failure.cause),
                       failure.evidence.empty() ? "" : failure.evidence[0].text + ".", failure.hint, job_.id);
  }

  void read_devices() {
    const Placement& where = job_.spec.where;
    const auto idle = std::ranges::find(job_.doubts, DoubtKind::idle_devices, &Doubt::kind);
    if (idle != job_.doubts.end()) return add(false, "devices", citation_of(*idle).text);
    const int wanted = where.target.can().runs_here ? 0 : judge::chips_asked_for(where);
    const std::string& seen = job_.provenance.devices;
    if (!lines_["computed"].empty() && (wanted == 0 || seen != "cpu"))
      return add(true, "devices", fmt::format("{}; {}", seen, lines_["computed"].begin()->second));
    if (wanted == 0) return add(true, "devices", "none is asked for");
    for (const auto& [host, count] : lines_["files"]) {
      if (parse_int(count).value_or(0) >= wanted) continue;
      return add(false, "devices",
                 fmt::format("host {} has {} of the {} that it should; check the driver, and what the job is given",
                             host, count, count_of(wanted, "device")));
    }
    if (!lines_["cpu"].empty()) return add(false, "devices", said("cpu") + "; check its build and the driver");
    add(true, "devices", "their files are there; no JAX or PyTorch computed on them");
  }

  void read_network() {
    if (!lines_["unmet"].empty()) {
      add(false, "network",
          said("unmet") + "; let the hosts reach each other on all TCP ports, and resolve each other's names");
    } else if (std::ssize(lines_["met"]) == job_.spec.where.total_hosts()) {
      add(true, "network", fmt::format("{} met at {}", count_of(lines_["met"].size(), "host"), lines_["met"][0]));
    }
  }

  // The first host whose file did not come back.
  std::optional<int> first_without(const std::function<fs::path(int)>& file_of) const {
    for (int host = 0; host < job_.spec.where.total_hosts(); ++host) {
      if (trim(read_file_if_exists(file_of(host)).value_or("")) != std::to_string(job_.id)) return host;
    }
    return std::nullopt;
  }

  void read_files() {
    const fs::path folder = job_.attempt_folder(job_.attempts.back().number);
    const auto lost = first_without([&](int host) { return folder / protocol::output_name(host) / "probe.txt"; });
    add(!lost, "output",
        lost ? fmt::format("host {}'s file did not come back; check the room on its disk", *lost)
             : "each host's file came back");
    if (shared_.empty()) return;
    if (!lines_["unshared"].empty())
      return add(false, "shared", fmt::format("{}; let the hosts write to {}", said("unshared"), shared_));
    if (!lines_["untried"].empty())
      return add(true, "shared", "not written to, since " + lines_["untried"].begin()->second);
    const auto apart =
        first_without([&](int host) { return job_.shared_folder() / fmt::format("probe-{}.txt", host); });
    add(!apart, "shared",
        apart
            ? fmt::format("what host {} wrote to {} did not come back; all hosts must mount the same file system there",
                          *apart, shared_)
            : "each host's file came back from " + shared_);
  }

  const JobRecord& job_;
  std::string shared_;
  ProbeLines lines_;
  std::vector<report::Examined> found_;
};

}  // namespace

OpenRun start_probes(Session& session, const suite::Plan& plan, const std::vector<TargetSpec>& targets) {
  std::vector<JobSpec> specs;
  std::vector<PlannedJob> planned;
  for (const TargetSpec& target : targets) {
    const JobSpec& job = specs.emplace_back(probe_like(model_for(plan, target)));
    planned.push_back({.name = job.name, .test = job.test});
  }
  const suite::Plan probes = plan.with_jobs(
      std::move(planned), [&specs](size_t index, const suite::Plan::SharedPlace&) { return specs[index]; });
  return {engine::create_run(session.services(), probes, {.options = {.kind = ProbeRun{}}, .purpose = Purpose::trial})};
}

std::vector<report::Examined> read_probe(Session& session, const JobRecord& job) {
  const backend::Backend& backend = session.services().backend_for(job.spec.where.target);
  return ProbeReader(job, backend.shared_place(job.spec, job.shared_folder())).read();
}

}  // namespace shakedown::app
