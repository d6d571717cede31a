#include "backend/local/machine.h"

#include "backend/host_runner.h"
#include "base/process.h"

namespace shakedown::backend {
namespace {

// All that decides which Python a job finds, and which packages that Python finds.
std::string observation_key(const protocol::AttemptSpec& spec) {
  std::string key = spec.stack_folder + '\0' + spec.source;
  const auto matters = [](const std::string& name) {
    return name == "PATH" || name == "HOME" || name.starts_with("PY");
  };
  for (const auto& [name, value] : spec.env) {
    if (matters(name)) key.append(1, '\0').append(name).append("=").append(value);
  }
  for (const std::string& name : spec.unset) {
    if (matters(name)) key.append(1, '\0').append(name);
  }
  return key;
}

}  // namespace

const fs::path& LocalMachine::runner() {
  const std::scoped_lock lock(mutex_);
  if (runner_.empty()) runner_ = install_runner(cache_ / "runner");
  return runner_;
}

std::shared_ptr<const protocol::HostResult> LocalMachine::observe(const protocol::AttemptSpec& spec) {
  const fs::path& program = runner();
  std::unique_lock lock(mutex_);
  Observation& observation = observations_[observation_key(spec)];
  lock.unlock();
  std::call_once(observation.made, [&] {
    const ProgramResult answer = run_program({{program, "observe"}}, {.input = protocol::encode(spec)});
    auto result = std::make_shared<protocol::HostResult>();
    if (protocol::decode(answer.out, *result)) observation.result = std::move(result);
  });
  return observation.result;
}

}  // namespace shakedown::backend
