#include "runner/host/host.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>

#include "protocol/file_masking.h"
#include "protocol/marks.h"
#include "protocol/posix.h"
#include "protocol/processes.h"
#include "runner/host/background.h"
#include "runner/host/child.h"
#include "runner/host/devices.h"
#include "runner/host/disruptor.h"
#include "runner/host/inventory.h"
#include "runner/host/mpi.h"
#include "runner/host/observe.h"
#include "runner/host/roles/player.h"
#include "runner/host/supervisor.h"
#include "runner/host/variables.h"
#include "runner/host/witness.h"

namespace shakedown::runner {
namespace {

std::string machine_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string naming_folder(std::string value, const std::string& folder, std::string_view name) {
  for (size_t at = 0; !folder.empty() && (at = value.find(folder, at)) != std::string::npos; at += name.size()) {
    value.replace(at, folder.size(), name);
  }
  return value;
}

bool same_python(Variables before, Variables after) {
  return before["PATH"] == after["PATH"] && before["PYTHONPATH"] == after["PYTHONPATH"];
}

// A running Python's path also has the script's folder, and copies that libraries vendor.
ObservedStack installed_only(ObservedStack stack, const ObservedStack& start, Variables variables) {
  const auto named = fields_of(variables["PYTHONPATH"], ':');
  std::erase_if(stack.folders, [&](const std::string& folder) {
    return !folder.ends_with("-packages") &&
           std::ranges::count(start.folders, folder) + std::ranges::count(named, folder) == 0;
  });
  return stack;
}

// libtpu and RDMA lock much memory, and Slurm hands a job the login node's low limit.
void allow_locked_memory() {
  rlimit limit{};
  if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_MEMLOCK, &limit);
}

class Host {
 public:
  Host(const AttemptSpec& spec, const std::string& folder, int host)
      : spec_(spec),
        folder_(folder),
        variables_(host_variables(inherited_variables(), spec)),
        place_{host, folder + "/" + output_name(host), count_gpus(variables_)},
        masker_(Masker::of_variables(spec.secrets)),
        log_(folder + "/" + log_name(host)),
        background_(spec_),
        supervisor_(log_, masker_, spec.timeout_ms, result_, background_),
        disruptor_(host, log_, supervisor_, background_, result_, [this] { take_requests(); }) {
    if (!spec.cast.roles.empty()) role_.emplace(spec_, host, supervisor_, log_, result_, [this] { take_requests(); });
  }

  HostResult run() {
    result_.started_ms = wall_clock_ms();
    result_.machine = machine_name();
    allow_locked_memory();
    if (enter_folders()) {
      const ObservedStack stack = observe_start();
      const bool ready = role_ ? role_->meet(variables_) && run_setup() && role_->await_turn() : run_setup();
      const Inventory output(place_.output);
      const Inventory shared = has_shared_folder() ? Inventory(spec_.shared) : Inventory();
      if (ready) run_script();
      result_.ended_ms = wall_clock_ms();
      if (role_) role_->finish();
      supervisor_.end_all(has_peers());
      result_.earlier_output = output.still_there(masker_);
      result_.earlier_shared = shared.still_there(masker_);
      mask_files();
      observe_end(stack);
      if (role_) role_->linger();
    }
    result_.ended_ms = std::max(result_.ended_ms, result_.started_ms);
    result_.line_times = log_.line_times();
    if (!log_.error().empty()) result_.error = log_.error();
    return result_;
  }

 private:
  bool enter_folders() {
    if (mkdir(place_.output.c_str(), 0777) != 0 && errno != EEXIST) {
      result_.error = errno_message("create " + place_.output);
      return false;
    }
    const std::string folder = spec_.workdir.starts_with('/') ? spec_.workdir
                               : spec_.workdir.empty()        ? spec_.source
                                                              : spec_.source + "/" + spec_.workdir;
    if (chdir(folder.c_str()) != 0) {
      log_.write("shakedown: " + errno_message("enter the workdir " + folder) + "\n");
      result_.status = 1;
      return false;
    }
    variables_["PWD"] = folder;
    return log_.error().empty();
  }

  ObservedStack observe_start() {
    const ObservedStack& known = spec_.known_stack;
    if (!known.stamp.empty() && stamp_of(known.folders) == known.stamp) return known;
    if (known.stamp.empty()) result_.hardware = observe_hardware();
    result_.stack_observed = true;
    result_.stack = known.stamp.empty() ? observe_stack(variables_) : list_packages(known);
    return result_.stack;
  }

  bool run_setup() {
    if (spec_.setup.empty()) return true;
    const Start setup{
        bash_command(spec_.setup, "setup"),
        witness_.with_hooks(background_.watching(process_variables(variables_, spec_, place_, 0), true), false)};
    log_.write_line(kSetupMark);
    result_.in_setup = !supervisor_.run({setup}, [this] { look_around(); }) || !await_other_setups();
    background_.note_end_of_setup();
    result_.setup_ms = wall_clock_ms() - result_.started_ms;
    supervisor_.take_peak_memory();
    return !result_.in_setup;
  }

  bool has_peers() const { return spec_.hosts > 1 || role_; }
  bool has_shared_folder() const { return spec_.shared.starts_with('/'); }

  // Otherwise nothing would tell what one host's `setup` writes to the shared folder from what another's `run` does.
  // Each host but the first leaves a mark there, and the first takes them all away.
  bool await_other_setups() {
    constexpr int64_t kLongestWaitMs = 60'000;
    if (spec_.hosts == 1 || role_ || !has_shared_folder()) return true;
    const std::string prefix = ".shakedown-ready-" + variables_["SHAKEDOWN_ATTEMPT"] + "-";
    const auto path_of = [&](int host) { return spec_.shared + "/" + prefix + std::to_string(host); };
    const bool first = place_.host == 0;
    if (!first) close(open(path_of(place_.host).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    const auto may_go = [&] {
      take_requests();
      // A listing, as NFS would remember that a file was missing.
      const std::vector<std::string> names = list_folder(spec_.shared);
      if (!first) return std::ranges::count(names, prefix + std::to_string(place_.host)) == 0;
      const auto is_mark = [&](const std::string& name) { return name.starts_with(prefix); };
      return std::ranges::count_if(names, is_mark) >= spec_.hosts - 1;
    };
    const bool go = access(spec_.shared.c_str(), W_OK) != 0 || supervisor_.pause_until(may_go, kLongestWaitMs);
    for (int host = 1; host < spec_.hosts; ++host) {
      if (first || host == place_.host) unlink(path_of(host).c_str());
    }
    return go;
  }

  // A folder that other hosts may still be writing to is left to the launcher.
  void mask_files() {
    for (const std::string& name : mask_folder(place_.output, masker_))
      result_.unmasked.push_back(output_name(place_.host) + "/" + name);
    if (has_peers() || !has_shared_folder()) return;
    for (const std::string& name : mask_folder(spec_.shared, masker_)) result_.unmasked.push_back("../shared/" + name);
  }

  void run_script() {
    // Only now, since what `setup` does is not the workload.
    variables_["SHAKEDOWN_DEVICE_REPORT"] = devices_.report_path();
    const auto variables_of = [this](int local_rank) {
      return witness_.with_hooks(background_.watching(process_variables(variables_, spec_, place_, local_rank), false),
                                 local_rank == 0);
    };
    std::vector<Start> starts;
    if (spec_.mpi) {
      Variables variables = variables_of(0);
      variables[kMpiFolderVariable] = folder_;
      variables[kMpiHostVariable] = std::to_string(place_.host);
      starts.push_back({{own_path(), "mpi", "host"}, std::move(variables)});
    }
    for (int local_rank = 0; local_rank < spec_.processes && !spec_.mpi; ++local_rank) {
      Variables variables = variables_of(local_rank);
      const std::string prefix = spec_.processes > 1 ? "[rank" + variables["SHAKEDOWN_RANK"] + "]: " : "";
      starts.push_back({bash_command(spec_.run, "run"), std::move(variables), prefix});
    }
    if (!spec_.setup.empty()) log_.write_line(kRunMark);
    log_.start_clock();
    const auto sample = [this] {
      look_around();
      witness_.sample();
      devices_.sample();
      disruptor_.act();
    };
    const auto run_once = [&] {
      if (role_) role_->note_start();
      supervisor_.run(starts, sample);
    };
    for (run_once(); disruptor_.starts_again(); run_once()) {
      for (Start& start : starts) start.variables[kRestartVariable] = std::to_string(disruptor_.restarts());
    }
  }

  void look_around() {
    if (kills_before_ < 0) kills_before_ = out_of_memory_kills();
    take_requests();
  }

  void take_requests() {
    // Opening the folder makes NFS look again, where it would otherwise remember that the file was missing.
    close(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const std::string requests = read_text(folder_ + "/" + kRequestsName);
    for (const std::string_view request : fields_of(requests, '\n')) {
      if (request == "stop") raise(kStopSignal);
      if (request == "dump") raise(kDumpSignal);
      disruptor_.take(request);
    }
  }

  void observe_end(const ObservedStack& start) {
    const Testimony testimony = witness_.finish(variables_);
    result_.devices = devices_.finish();
    result_.peak_memory = std::max(testimony.peak_memory, supervisor_.take_peak_memory());
    result_.out_of_memory = result_.signal == SIGKILL && kills_before_ >= 0 && out_of_memory_kills() > kills_before_;
    // These folders' names differ for every job, which would look like a change.
    const auto recorded = [&](const Variables& variables) {
      Variables kept = worth_recording(variables, spec_);
      for (auto& [name, value] : kept) {
        const std::string named = naming_folder(masker_.mask(value), place_.output, "$SHAKEDOWN_OUTPUT");
        value = naming_folder(named, spec_.shared, "$SHAKEDOWN_SHARED");
      }
      return kept;
    };
    result_.env = recorded(testimony.variables);
    const Variables given = recorded(variables_);
    for (const auto& [name, value] : result_.env) {
      const auto first = given.find(name);
      if (first != given.end() && first->second == value) continue;
      result_.own_variables.push_back(name);
      if (first != given.end()) result_.given.insert(*first);
    }

    result_.stack_changed = true;
    if (testimony.stack) {
      result_.stack_after = list_packages(installed_only(*testimony.stack, start, testimony.variables));
    } else if (!same_python(variables_, testimony.shell)) {
      result_.stack_after = observe_stack(testimony.shell);
    } else if (stamp_of(start.folders) != start.stamp) {
      result_.stack_after = list_packages(start);
    } else {
      result_.stack_changed = false;
    }
  }

  AttemptSpec spec_;
  std::string folder_;
  HostResult result_;
  Variables variables_;
  HostPlace place_;
  Masker masker_;
  Log log_;
  Background background_;
  Supervisor supervisor_;
  std::optional<RolePlayer> role_;
  Disruptor disruptor_;
  Witness witness_;
  DeviceWitness devices_;
  int64_t kills_before_ = -1;
};

}  // namespace

std::string spec_path(const std::string& folder, int host) {
  const std::string own = folder + "/" + spec_name(host);
  return access(own.c_str(), F_OK) == 0 ? own : folder + "/" + kSpecName;
}

HostResult run_host(const AttemptSpec& spec, const std::string& folder, int host) {
  return Host(spec, folder, host).run();
}

HostResult observe_host(const AttemptSpec& spec) {
  return {.machine = machine_name(),
          .hardware = observe_hardware(),
          .stack_observed = true,
          .stack = observe_stack(host_variables(inherited_variables(), spec))};
}

}  // namespace shakedown::runner
