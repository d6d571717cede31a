#include "backend/ssh/script.h"

#include <fmt/core.h>

#include "backend/host_runner.h"
#include "base/embedded.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/text.h"

namespace shakedown::backend::ssh {

Script::Script(const TargetSpec& target) {
  const SshSettings& ssh = *target.ssh;
  if (!ssh.host_init.empty()) text_ = fmt::format("eval {} </dev/null >&2\n", shell_quote(ssh.host_init));
  text_ += data_file("ssh/host.sh");
  set("root", ssh.folder.empty() ? ".cache/shakedown/ssh" : ssh.folder).set("runtime", ssh.container_runtime);
  if (target.shared.starts_with('/')) set("shared_root", target.shared);
  call({"locate"});
}

Script& Script::set(std::string_view name, std::string_view value) {
  text_ += fmt::format("{}={}\n", name, shell_quote(value));
  return *this;
}

Script& Script::set_list(std::string_view name, const std::vector<std::string>& values) {
  text_ += fmt::format("{}=({})\n", name, shell_join(values));
  return *this;
}

Script& Script::call(const std::vector<std::string>& words) {
  text_ += shell_join(words) + "\n";
  return *this;
}

Script& Script::export_variables(const std::map<std::string, std::string>& variables) {
  for (const auto& [name, value] : variables) call({"export", fmt::format("{}={}", name, value)});
  return *this;
}

Probe read_probe(const Reply& reply) {
  Probe probe;
  for (const std::string_view line : split_lines(reply.out)) {
    const std::string_view key = line.substr(0, line.find('='));
    const std::string value(line.substr(line.find('=') + 1));
    if (key == "architecture") probe.architecture = value;
    if (key == "hostname") probe.hostname = value;
    if (key == "folder") probe.folder = value;
    if (key == "address") probe.address = value;
    if (key == "port") probe.port = value;
    if (key == "busy") probe.busy = static_cast<int>(parse_int(value).value_or(0));
    if (key == "runner") probe.runners.push_back(value);
    if (key == "runtime") probe.runtime = value;
    if (key == "missing") probe.problem = fmt::format("it has no {}; install it", value);
    if (key == "unwritable") probe.problem = fmt::format(R"({} is not writable; change "folder" or "shared")", value);
  }
  if (!reply.ok() || probe.folder.empty()) {
    if (probe.problem.empty()) probe.problem = reply.complaint();
  } else if (runner_program(probe.architecture).empty()) {
    probe.problem = fmt::format("it is {}, for which this build has no host runner", probe.architecture);
  }
  return probe;
}

std::string runner_name(std::string_view architecture) {
  const auto name_for = [](std::string_view of) {
    return "shakedown-host-" + sha256_hex(runner_program(of)).substr(0, 16);
  };
  static const std::string kArm = name_for("aarch64");
  static const std::string kOther = name_for("x86_64");
  return architecture == "aarch64" ? kArm : kOther;
}

}  // namespace shakedown::backend::ssh
