#include "runner/host/background.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <initializer_list>
#include <set>
#include <string_view>
#include <utility>

#include "protocol/posix.h"
#include "protocol/processes.h"

namespace shakedown::runner {
namespace {

constexpr const char* kSetupVariable = "SHAKEDOWN_IN_SETUP";
constexpr size_t kMostNoteBytes = 4 << 20;
constexpr size_t kMostOrphans = 1000;

// Daemons that tools start for themselves and leave behind. None does the job's work.
constexpr auto kHelperNames = std::to_array<std::string_view>(
    {"tee", "tail", "orted", "prted", "ssh-agent", "gpg-agent", "dirmngr", "dbus-daemon", "dbus-launch", "sccache",
     "wandb-core", "gpu_stats", "torch_shm_manag", "nvidia-cuda-mps", "nvidia-persiste", "Xvfb", "fusermount",
     "fusermount3", "gcsfuse"});
constexpr auto kHelperWords = std::to_array<std::string_view>(
    {"resource_tracker", "semaphore_tracker", "multiprocessing.forkserver", "_inductor/compile_worker", "wandb-service",
     "A-server.jar", " [mux]", "metrics_reporter.py", "git maintenance run", "git gc --auto"});

template <typename Words>
bool mentions_any(std::string_view text, const Words& words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

bool is_helper(pid_t pid) {
  return std::ranges::count(kHelperNames, command_name_of(pid)) > 0 || mentions_any(command_line_of(pid), kHelperWords);
}

// As `>(tee log)` is.
bool is_shell_around_helpers(pid_t pid) {
  std::vector<pid_t> children = descendants();
  std::erase_if(children, [pid](pid_t other) { return parent_of(other) != pid; });
  return command_name_of(pid) == "bash" && !children.empty() && std::ranges::all_of(children, is_helper);
}

bool is_one_of_signals(int status, std::initializer_list<int> signals) {
  return std::ranges::count(signals, status - 128) > 0;
}

// Each note is a line: a word, a process's id, and a text.
struct Notes {
  std::map<pid_t, std::string> jobs;    // what the shell started with `&`, with its command
  std::set<pid_t> handled;              // the script waited for these itself, or told them to stop
  std::map<pid_t, int> statuses;        // of jobs, and of children that a Python left unwaited for
  std::map<pid_t, std::string> raised;  // the exceptions that ended Pythons
  std::map<pid_t, pid_t> detached;      // Pythons that some shell started with `&`, and their parents
  std::vector<BackgroundError> threads;

  explicit Notes(int file) {
    const std::string all = lseek(file, 0, SEEK_END) > 0 ? read_at(file, 0, kMostNoteBytes) : "";
    for (const std::string_view line : fields_of(all, '\n')) {
      const std::string_view rest = line.substr(line.find(' ') + 1);
      const std::string text(rest.substr(std::min(rest.find(' '), rest.size() - 1) + 1));
      add(line.substr(0, line.find(' ')), static_cast<pid_t>(leading_number(rest)), text);
    }
  }

  void add(std::string_view word, pid_t pid, const std::string& text) {
    if (word == "job") jobs[pid] = text;
    if (word == "handled") handled.insert(pid);
    if (word == "status") statuses[pid] = static_cast<int>(leading_number(text));
    if (word == "raised") raised[pid] = text;
    if (word == "detached") detached[pid] = static_cast<pid_t>(leading_number(text));
    if (const size_t tab = text.find('\t'); word == "thread" && tab != std::string::npos)
      threads.push_back({"the thread \"" + text.substr(0, tab) + "\"", text.substr(tab + 1)});
  }
};

std::string process_called(const std::string& command) {
  return command.empty() ? "a background process" : "the background process `" + command + "`";
}

}  // namespace

// The notes stay in memory, since they may hold secrets.
Background::Background(const AttemptSpec& spec)
    : notes_(memfd_create("background", MFD_CLOEXEC)),
      stops_by_name_(mentions_any(
          spec.setup + spec.run, std::array{"pkill", "killall", "xargs kill", "xargs -r kill", "fuser", "/bin/kill"})) {
}

Background::~Background() { close(notes_); }

Variables Background::watching(Variables variables, bool in_setup) const {
  variables["SHAKEDOWN_BACKGROUND_REPORT"] = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(notes_);
  // The hook is silent inside the job's own tests, but this would name one that runs Shakedown.
  variables.erase("PYTEST_CURRENT_TEST");
  if (in_setup) {
    variables[kSetupVariable] = "1";
  } else {
    variables.erase(kSetupVariable);
  }
  return variables;
}

void Background::note_end_of_setup() {
  for (const pid_t pid : descendants()) of_setup_[pid] = command_line_of(pid);
}

void Background::note_orphan(pid_t pid, int status) {
  const std::string name = command_name_of(pid);
  if (orphans_.size() >= kMostOrphans || std::ranges::count(kHelperNames, name) > 0) return;
  const auto server = of_setup_.find(pid);
  const bool is_server = server != of_setup_.end();
  orphans_.push_back({pid, status, is_server ? server->second : name, is_server || ignores_quit(pid)});
}

// A daemon may fork after `setup` has ended, and a server may write its title over its variables.
bool Background::is_of_setup(pid_t pid) const {
  return of_setup_.contains(pid) || environment_of(pid).contains(kSetupVariable);
}

std::vector<std::string> Background::unfinished() const {
  const Notes notes(notes_);
  // What a process has started is accounted for with it.
  const auto is_work = [&](pid_t pid) {
    return parent_of(pid) == getpid() && !notes.handled.contains(pid) && !is_of_setup(pid) && !is_helper(pid) &&
           (notes.jobs.contains(pid) || !is_shell_around_helpers(pid));
  };
  const std::vector<pid_t> pids = living_descendants(is_work);
  std::vector<std::string> commands;
  commands.reserve(pids.size());
  for (const pid_t pid : pids) {
    const auto job = notes.jobs.find(pid);
    commands.push_back(job != notes.jobs.end() && !job->second.empty() ? job->second : command_line_of(pid));
  }
  return commands;
}

std::vector<BackgroundError> Background::errors() const {
  Notes notes(notes_);
  std::map<pid_t, std::string> commands = notes.jobs;
  std::set<pid_t> in_background;
  for (const Orphan& orphan : orphans_) {
    notes.statuses[orphan.pid] = orphan.status;
    commands.emplace(orphan.pid, orphan.name);
    if (orphan.in_background) in_background.insert(orphan.pid);
  }
  for (const auto& [pid, parent] : notes.detached) {
    if (!notes.handled.contains(parent)) notes.statuses.emplace(pid, 1);
  }
  for (const auto& [pid, exception] : notes.raised) {
    if (notes.jobs.contains(pid)) notes.statuses.emplace(pid, 1);
  }
  std::vector<BackgroundError> errors = std::move(notes.threads);
  for (const auto& [pid, status] : notes.statuses) {
    const bool raised = notes.raised.contains(pid);
    const bool told_to_stop = is_one_of_signals(status, {SIGTERM, SIGINT, SIGHUP, SIGPIPE}) ||
                              (stops_by_name_ && is_one_of_signals(status, {SIGKILL}));
    if (notes.handled.contains(pid) || excused_.contains(pid) || (told_to_stop && !raised)) continue;
    // Programs leave children unwaited for whose status they have no use for, as after popen().
    if (raised || notes.jobs.contains(pid) || in_background.contains(pid) ||
        is_one_of_signals(status, {SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE}))
      errors.push_back({process_called(commands[pid]), raised ? notes.raised[pid] : "", status});
  }
  return errors;
}

}  // namespace shakedown::runner
