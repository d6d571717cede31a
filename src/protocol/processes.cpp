#include "protocol/processes.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <set>
#include <utility>

#include "protocol/posix.h"

namespace shakedown::protocol {
namespace {

constexpr useconds_t kPauseMicroseconds = 1000;

std::string proc_path(pid_t pid, const char* name) { return "/proc/" + std::to_string(pid) + "/" + name; }

// The fields of /proc/PID/stat after the name, which may hold anything: state, parent, ...
std::vector<std::string> status_fields(pid_t pid) {
  const std::string text = read_text(proc_path(pid, "stat"));
  const size_t name_end = text.rfind(')');
  if (name_end == std::string::npos) return {};
  const auto fields = fields_of(std::string_view(text).substr(name_end + 1), ' ');
  return {fields.begin(), fields.end()};
}

std::vector<pid_t> all_processes() {
  std::vector<pid_t> pids;
  for (const std::string& name : list_folder("/proc")) {
    if (const auto pid = static_cast<pid_t>(leading_number(name)); pid > 0) pids.push_back(pid);
  }
  return pids;
}

std::vector<pid_t> with_descendants(std::vector<pid_t> pids) {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t pid : all_processes()) {
    if (const auto fields = status_fields(pid); fields.size() > 1) children.emplace(leading_number(fields[1]), pid);
  }
  for (size_t i = 0; i < pids.size(); ++i) {
    const auto [first, last] = children.equal_range(pids[i]);
    for (auto child = first; child != last; ++child) pids.push_back(child->second);
    children.erase(first, last);
  }
  return pids;
}

void add_children(pid_t parent, std::vector<pid_t>& pids) {
  for (const std::string& thread : list_folder(proc_path(parent, "task"))) {
    const std::string children = read_text(proc_path(parent, "task/") + thread + "/children");
    for (const auto child : fields_of(children, ' ')) pids.push_back(static_cast<pid_t>(leading_number(child)));
  }
}

// Across an exec, a process shows none or only some of its variables. The positions are proc(5)'s.
bool are_all_variables(pid_t pid, size_t bytes) {
  constexpr size_t kMemorySize = 20;
  constexpr size_t kCodeStart = 23;  // set last, by an exec
  constexpr size_t kVariablesStart = 47;
  constexpr size_t kVariablesEnd = 48;
  const auto fields = status_fields(pid);
  if (fields.size() <= kVariablesEnd || fields[kMemorySize] == "0") return true;
  return fields[kCodeStart] != "0" &&
         std::cmp_equal(leading_number(fields[kVariablesEnd]) - leading_number(fields[kVariablesStart]), bytes);
}

bool is_marked(pid_t pid, const std::string& output, int64_t deadline_ms) {
  const std::string mark = "SHAKEDOWN_OUTPUT=" + output;
  while (true) {
    const std::string text = read_text(proc_path(pid, "environ"));
    if (std::ranges::count(fields_of(text, '\0'), mark) > 0) return true;
    if (are_all_variables(pid, text.size()) || steady_clock_ms() >= deadline_ms) return false;
    usleep(kPauseMicroseconds);
  }
}

// Frozen, none can fork its way out. One may fork and end before it is looked at, so this goes on until none is new.
std::set<pid_t> freeze_marked(const std::string& output, int64_t deadline_ms) {
  std::set<pid_t> seen;
  std::set<pid_t> frozen;
  const auto freeze = [&frozen](pid_t pid) {
    if (frozen.insert(pid).second) kill(pid, SIGSTOP);
  };
  for (bool found_more = true; found_more;) {
    const size_t known = seen.size() + frozen.size();
    for (const pid_t pid : all_processes()) {
      if (seen.insert(pid).second && is_marked(pid, output, deadline_ms)) freeze(pid);
    }
    for (const pid_t pid : with_descendants({frozen.begin(), frozen.end()})) freeze(pid);
    found_more = seen.size() + frozen.size() > known && steady_clock_ms() < deadline_ms;
  }
  return frozen;
}

}  // namespace

std::vector<pid_t> descendants() {
  // Not every kernel lists a process's children.
  const bool listed = access("/proc/thread-self/children", R_OK) == 0;
  std::vector<pid_t> pids = listed ? std::vector{getpid()} : with_descendants({getpid()});
  for (size_t i = 0; listed && i < pids.size(); ++i) add_children(pids[i], pids);
  pids.erase(pids.begin());
  return pids;
}

std::vector<pid_t> living_descendants(const std::function<bool(pid_t)>& wanted) {
  std::set<pid_t> ended_children;
  while (true) {
    const size_t known = ended_children.size();
    std::vector<pid_t> living;
    for (const pid_t pid : descendants()) {
      const bool is_wanted = wanted(pid);
      if (is_alive(pid)) {
        if (is_wanted) living.push_back(pid);
      } else if (parent_of(pid) == getpid()) {
        ended_children.insert(pid);
      }
    }
    // What an ended child has left is this process's by now, so the next look shows it.
    if (!living.empty() || ended_children.size() == known) return living;
  }
}

void signal_descendants(int signal) {
  for (const pid_t pid : descendants()) {
    kill(pid, signal);
    kill(pid, SIGCONT);
  }
}

bool is_python(pid_t pid) {
  const std::string program = link_target(proc_path(pid, "exe"));
  return program.substr(program.rfind('/') + 1).starts_with("python");
}

bool waits_on_a_lock(pid_t pid) { return read_text(proc_path(pid, "wchan")).find("futex") != std::string::npos; }

char state_of(pid_t pid) {
  const auto fields = status_fields(pid);
  return fields.empty() ? '\0' : fields[0][0];
}

// A process shows as a zombie once its first thread has ended, while the others may still hold its memory and files.
bool is_alive(pid_t pid) {
  constexpr size_t kThreads = 17;
  const auto fields = status_fields(pid);
  return fields.size() > kThreads && ((fields[0] != "Z" && fields[0] != "X") || leading_number(fields[kThreads]) > 1);
}

ProcessMemory memory_of(pid_t pid) {
  const std::string text = read_text(proc_path(pid, "statm"));
  const auto pages = fields_of(text, ' ');
  if (pages.size() < 3) return {};
  return {leading_number(pages[1]) * getpagesize(), leading_number(pages[2]) * getpagesize()};
}

std::string command_name_of(pid_t pid) {
  const std::string name = read_text(proc_path(pid, "comm"));
  return name.substr(0, name.find('\n'));
}

std::string arguments_of(pid_t pid) {
  std::string line = read_text(proc_path(pid, "cmdline"));
  std::ranges::replace(line, '\0', ' ');
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

std::string command_line_of(pid_t pid) {
  const std::string line = arguments_of(pid);
  return line.empty() ? command_name_of(pid) : line;
}

pid_t parent_of(pid_t pid) {
  const auto fields = status_fields(pid);
  return fields.size() > 1 ? static_cast<pid_t>(leading_number(fields[1])) : 0;
}

bool ignores_quit(pid_t pid) {
  constexpr size_t kIgnoredSignals = 30;
  const auto fields = status_fields(pid);
  return fields.size() > kIgnoredSignals && (leading_number(fields[kIgnoredSignals]) & (1 << (SIGQUIT - 1))) != 0;
}

Variables environment_of(pid_t pid) {
  Variables variables;
  const std::string text = read_text(proc_path(pid, "environ"));
  for (const std::string_view entry : fields_of(text, '\0')) {
    const size_t equals = entry.find('=');
    if (equals != std::string_view::npos) variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return variables;
}

int64_t out_of_memory_kills() {
  constexpr std::string_view kKey = "\noom_kill ";
  const std::string text = read_text("/proc/vmstat");
  const size_t at = text.find(kKey);
  return at == std::string::npos ? 0 : leading_number(std::string_view(text).substr(at + kKey.size()));
}

void kill_orphans(const std::string& output) {
  constexpr int64_t kSearchMs = 2000;
  constexpr int64_t kDyingMs = 10'000;  // a process stuck in a driver cannot die
  const std::set<pid_t> orphans = freeze_marked(output, steady_clock_ms() + kSearchMs);
  for (const pid_t pid : orphans) kill(pid, SIGKILL);
  // Until they are gone they hold the devices and ports that the next attempt needs.
  const int64_t deadline_ms = steady_clock_ms() + kDyingMs;
  while (std::ranges::any_of(orphans, is_alive) && steady_clock_ms() < deadline_ms) usleep(kPauseMicroseconds);
}

}  // namespace shakedown::protocol
