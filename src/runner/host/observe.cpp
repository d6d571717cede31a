#include "runner/host/observe.h"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "protocol/posix.h"
#include "runner/host/child.h"
#include "runner/host/variables.h"

namespace shakedown::runner {
namespace {

// Start-up files and wrappers may print too, hence the marks.
constexpr const char* kAskPython = R"(import sys
print("\n@version %d.%d.%d" % sys.version_info[:3])
for folder in sys.path:
    if folder.startswith("/"): print("@folder " + folder))";

// The rest of the first line that starts with `key`, after its colon.
std::string field_after(const std::string& text, std::string_view key) {
  for (std::string_view line : fields_of(text, '\n')) {
    if (!line.starts_with(key) || line.find(':') == std::string_view::npos) continue;
    line.remove_prefix(line.find(':') + 1);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    return std::string(line.substr(0, line.find_last_not_of(" \r") + 1));
  }
  return "";
}

std::string normalised(std::string_view name) {
  std::string result;
  for (const char c : name) {
    const bool separator = c == '-' || c == '_' || c == '.';
    if (!separator || !result.ends_with('-')) result += separator ? '-' : static_cast<char>(std::tolower(c));
  }
  return result;
}

// NAME-VERSION.dist-info, NAME-VERSION-pyX.Y.egg-info or NAME.egg-info. pip renames what it is removing to "~...".
void add_package(const std::string& folder, const std::string& entry, Variables& packages) {
  const bool wheel = entry.ends_with(".dist-info");
  if ((!wheel && !entry.ends_with(".egg-info")) || entry.starts_with('~')) return;
  const std::string stem = entry.substr(0, entry.rfind('.'));
  const auto parts = fields_of(stem, '-');
  const std::string path = folder + "/" + entry;
  if (parts.size() > 1 && std::isdigit(parts[1][0]) != 0 && parts[1].find('_') == std::string_view::npos) {
    packages.emplace(normalised(parts[0]), parts[1]);
    return;
  }
  const std::string metadata = read_text(path + (wheel ? "/METADATA" : "/PKG-INFO")) + read_text(path);
  const std::string name = field_after(metadata, "Name:");
  if (!name.empty()) packages.emplace(normalised(name), field_after(metadata, "Version:"));
}

}  // namespace

std::string stamp_of(const std::vector<std::string>& folders) {
  std::string stamp = "-";
  for (const std::string& folder : folders) {
    struct stat status{};
    if (stat(folder.c_str(), &status) != 0) continue;
    stamp += std::to_string(status.st_ctim.tv_sec) + "." + std::to_string(status.st_ctim.tv_nsec) + " ";
  }
  return stamp;
}

ObservedStack list_packages(ObservedStack stack) {
  stack.stamp = stamp_of(stack.folders);
  stack.packages.clear();
  for (const std::string& folder : stack.folders) {
    for (const std::string& entry : list_folder(folder)) add_package(folder, entry, stack.packages);
  }
  return stack;
}

ObservedStack observe_stack(const Variables& variables) {
  std::string python = find_on_path("python", variables);
  if (python.empty()) python = find_on_path("python3", variables);
  const std::string answer = python.empty() ? "" : output_of({python, "-c", kAskPython}, variables);
  ObservedStack stack;
  for (const std::string_view line : fields_of(answer, '\n')) {
    const std::string_view rest = line.substr(line.find(' ') + 1);
    if (line.starts_with("@version ")) stack.python = rest;
    if (line.starts_with("@folder ")) stack.folders.emplace_back(rest);
  }
  return list_packages(std::move(stack));
}

std::string observe_hardware() {
  utsname system{};
  uname(&system);
  const std::string model = field_after(read_text("/proc/cpuinfo"), "model name");
  const int64_t gibibytes = (int64_t{sysconf(_SC_PHYS_PAGES)} * getpagesize() + (1 << 29)) >> 30;
  std::string text = model.empty() ? system.machine : model;
  text += ", " + std::to_string(sysconf(_SC_NPROCESSORS_ONLN)) + " cores, " + std::to_string(gibibytes) + " GiB";
  const std::string gpus = "/proc/driver/nvidia/gpus/";
  if (const auto cards = list_folder(gpus); !cards.empty()) {
    text +=
        "; " + std::to_string(cards.size()) + " x " + field_after(read_text(gpus + cards[0] + "/information"), "Model");
  }
  return text;
}

}  // namespace shakedown::runner
