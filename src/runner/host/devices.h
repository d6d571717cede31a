// The accelerators that a machine has, and those that the workload saw.
#pragma once

#include <sys/types.h>

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "protocol/attempt.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

// NVIDIA's or AMD's, as far as `variables` leave them visible. `root` is what stands before /dev and /sys.
int count_gpus(const Variables& variables, const std::string& root = "");
int count_tpu_devices();

// Each Python says as it ends what JAX or PyTorch gave it (hooks/sitecustomize.py). Other programs cannot be asked, so
// it is only noted whether one of them had an accelerator open.
class DeviceWitness {
 public:
  DeviceWitness();
  DeviceWitness(const DeviceWitness&) = delete;
  DeviceWitness& operator=(const DeviceWitness&) = delete;
  ~DeviceWitness();

  // For SHAKEDOWN_DEVICE_REPORT.
  std::string report_path() const;
  void sample();
  ObservedDevices finish() const;

 private:
  bool may_be_a_fork(pid_t pid);

  int report_;
  int present_;
  std::set<pid_t> holders_;
  std::map<pid_t, std::string> forks_;  // with their arguments
};

// Each line of `reports` has a process id, a framework, a kind of device and the chips' names, with tabs between.
ObservedDevices merge_device_reports(std::string_view reports, std::set<pid_t> holders);

}  // namespace shakedown::runner
