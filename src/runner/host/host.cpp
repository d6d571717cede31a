#include "runner/host/host.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "protocol/marks.h"
#include "protocol/posix.h"
#include "protocol/processes.h"
#include "runner/host/child.h"
#include "runner/host/mpi.h"
#include "runner/host/observe.h"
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

class Host {
 public:
  Host(const AttemptSpec& spec, const std::string& folder, int host)
      : spec_(spec),
        folder_(folder),
        variables_(host_variables(inherited_variables(), spec)),
        place_{host, folder + "/" + output_name(host), count_gpus(variables_)},
        masker_(Masker::of_variables(spec.secrets)),
        log_(folder + "/" + log_name(host)),
        supervisor_(log_, masker_, spec.timeout_ms, result_) {}

  HostResult run() {
    result_.started_ms = wall_clock_ms();
    result_.machine = machine_name();
    if (enter_folders()) {
      const ObservedStack stack = observe_start();
      if (run_setup()) run_script();
      result_.ended_ms = wall_clock_ms();
      supervisor_.end_all();
      observe_end(stack);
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
    const Start setup{bash_command(spec_.setup, "setup"), process_variables(variables_, spec_, place_, 0)};
    log_.write_line(kSetupMark);
    result_.in_setup = !supervisor_.run({setup}, [this] { look_around(); });
    result_.setup_ms = wall_clock_ms() - result_.started_ms;
    supervisor_.take_peak_memory();
    return !result_.in_setup;
  }

  void run_script() {
    std::vector<Start> starts;
    if (spec_.mpi) {
      Variables variables = witness_.with_hooks(process_variables(variables_, spec_, place_, 0));
      variables[kMpiFolderVariable] = folder_;
      starts.push_back({{own_path(), "mpi", "host"}, std::move(variables)});
    }
    for (int local_rank = 0; local_rank < spec_.processes && !spec_.mpi; ++local_rank) {
      Variables variables = process_variables(variables_, spec_, place_, local_rank);
      const std::string prefix = spec_.processes > 1 ? "[rank" + variables["SHAKEDOWN_RANK"] + "]: " : "";
      if (local_rank == 0) variables = witness_.with_hooks(std::move(variables));
      starts.push_back({bash_command(spec_.run, "run"), std::move(variables), prefix});
    }
    if (!spec_.setup.empty()) log_.write_line(kRunMark);
    log_.start_clock();
    supervisor_.run(starts, [this] {
      look_around();
      witness_.sample();
    });
  }

  void look_around() {
    if (kills_before_ < 0) kills_before_ = out_of_memory_kills();
    take_requests();
  }

  void take_requests() const {
    // Opening the folder makes NFS look again, where it would otherwise remember that the file was missing.
    close(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const std::string requests = read_text(folder_ + "/" + kRequestsName);
    for (const std::string_view request : fields_of(requests, '\n')) {
      if (request == "stop") raise(kStopSignal);
      if (request == "dump") raise(kDumpSignal);
      if (request == "interrupt " + std::to_string(place_.host)) raise(kInterruptSignal);
    }
  }

  void observe_end(const ObservedStack& start) {
    const Testimony testimony = witness_.finish(variables_);
    result_.peak_memory = std::max(testimony.peak_memory, supervisor_.take_peak_memory());
    result_.out_of_memory = result_.signal == SIGKILL && kills_before_ >= 0 && out_of_memory_kills() > kills_before_;
    // These folders' names differ for every job, which would look like a change.
    for (const auto& [name, value] : worth_recording(testimony.variables, spec_)) {
      const std::string named = naming_folder(masker_.mask(value), place_.output, "$SHAKEDOWN_OUTPUT");
      result_.env[name] = naming_folder(named, spec_.shared, "$SHAKEDOWN_SHARED");
    }
    if (!masker_.empty()) mask_text_files(place_.output, masker_);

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

  const AttemptSpec& spec_;
  std::string folder_;
  HostResult result_;
  Variables variables_;
  HostPlace place_;
  Masker masker_;
  Log log_;
  Supervisor supervisor_;
  Witness witness_;
  int64_t kills_before_ = -1;
};

}  // namespace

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
