#include "runner/host/devices.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "protocol/posix.h"
#include "protocol/processes.h"

namespace shakedown::runner {
namespace {

bool is_numbered(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && name.size() > prefix.size() &&
         name.find_first_not_of("0123456789", prefix.size()) == std::string_view::npos;
}

int count_numbered(const std::string& folder, std::string_view prefix) {
  return static_cast<int>(
      std::ranges::count_if(list_folder(folder), [&](const std::string& name) { return is_numbered(name, prefix); }));
}

int64_t number_after(const std::string& text, std::string_view key) {
  const size_t at = text.find(key);
  return at == std::string::npos ? 0 : leading_number(std::string_view(text).substr(at + key.size()));
}

// The driver lists the CPUs too, and GPUs that a container or a control group withholds.
int count_amd_gpus(const std::string& root) {
  const std::string nodes = root + "/sys/class/kfd/kfd/topology/nodes/";
  return static_cast<int>(std::ranges::count_if(list_folder(nodes), [&](const std::string& node) {
    const std::string properties = read_text(nodes + node + "/properties");
    if (number_after(properties, "simd_count ") == 0) return false;
    const std::string device =
        root + "/dev/dri/renderD" + std::to_string(number_after(properties, "drm_render_minor "));
    const int opened = open(device.c_str(), O_RDWR | O_CLOEXEC);
    return opened >= 0 && close(opened) == 0;
  }));
}

bool holds_accelerator(pid_t pid) {
  constexpr std::array kDevices = {"/dev/nvidia", "/dev/dri/renderD", "/dev/accel", "/dev/vfio/"};
  const std::string folder = "/proc/" + std::to_string(pid) + "/fd/";
  return std::ranges::any_of(list_folder(folder), [&](const std::string& fd) {
    const std::string file = link_target(folder + fd);
    return std::ranges::any_of(kDevices, [&](const char* prefix) { return is_numbered(file, prefix); });
  });
}

bool only_monitors(const std::string& name) {
  return name.ends_with("-smi") || name.starts_with("dcgm") || name == "nvtop" || name == "nvitop" ||
         name == "gpustat" || name == "rocminfo" || name.starts_with("wandb") || name == "gpu_stats";
}

}  // namespace

int count_gpus(const Variables& variables, const std::string& root) {
  const auto listed = [&](const char* name, int otherwise) {
    const auto visible = variables.find(name);
    return visible == variables.end() ? otherwise : static_cast<int>(fields_of(visible->second, ',').size());
  };
  if (access((root + "/dev/nvidiactl").c_str(), F_OK) == 0)
    return listed("CUDA_VISIBLE_DEVICES", count_numbered(root + "/dev", "nvidia"));
  if (access((root + "/dev/kfd").c_str(), F_OK) != 0) return 0;
  const int all = count_amd_gpus(root);
  return std::min(
      {all, listed("ROCR_VISIBLE_DEVICES", all), listed("HIP_VISIBLE_DEVICES", listed("CUDA_VISIBLE_DEVICES", all))});
}

int count_tpu_devices() {
  // Other devices are passed through by these files too.
  const int files = count_numbered("/dev", "accel") + count_numbered("/dev/vfio", "");
  const std::string pci = "/sys/bus/pci/devices/";
  const auto is_googles = [&](const std::string& device) { return read_text(pci + device + "/vendor") == "0x1ae0\n"; };
  return files > 0 && std::ranges::any_of(list_folder(pci), is_googles) ? files : 0;
}

DeviceWitness::DeviceWitness()
    : report_(memfd_create("devices", MFD_CLOEXEC)), present_(count_gpus({}) + count_tpu_devices()) {}

DeviceWitness::~DeviceWitness() { close(report_); }

std::string DeviceWitness::report_path() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(report_);
}

void DeviceWitness::sample() {
  if (present_ == 0) return;
  for (const pid_t pid : descendants()) {
    if (holders_.contains(pid) || !holds_accelerator(pid)) continue;
    // Asked again, since a fork closes what it inherited as it starts another program.
    if (!may_be_a_fork(pid) && !only_monitors(command_name_of(pid)) && holds_accelerator(pid)) holders_.insert(pid);
  }
}

// Such as a data loader's worker, which only inherited the descriptors, and may outlive its parent.
bool DeviceWitness::may_be_a_fork(pid_t pid) {
  const std::string own = arguments_of(pid);
  const std::string of_parent = arguments_of(parent_of(pid));
  if (own == of_parent) forks_[pid] = own;
  return own.empty() || of_parent.empty() || (forks_.contains(pid) && forks_.at(pid) == own);
}

ObservedDevices DeviceWitness::finish() const {
  ObservedDevices seen = merge_device_reports(read_descriptor(report_), holders_);
  seen.present = present_;
  return seen;
}

ObservedDevices merge_device_reports(std::string_view reports, std::set<pid_t> holders) {
  ObservedDevices seen;
  std::set<std::string_view> chips;
  for (const std::string_view line : fields_of(reports, '\n')) {
    const auto fields = fields_of(line, '\t');
    if (fields.size() < 3) continue;
    const bool on_cpu = fields.size() == 3;
    if (on_cpu) (fields[1] == "jax" ? seen.jax_on_cpu : seen.torch_on_cpu) = true;
    if (!on_cpu) seen.kind = fields[2];
    chips.insert(fields.begin() + 3, fields.end());
    // A process that merely imported PyTorch may have computed with something else.
    if (!on_cpu || fields[1] == "jax") holders.erase(static_cast<pid_t>(leading_number(fields[0])));
  }
  seen.chips = static_cast<int>(chips.size());
  seen.held_by_others = !holders.empty();
  return seen;
}

}  // namespace shakedown::runner
