#include "runner/host/variables.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "protocol/credential_names.h"
#include "protocol/places.h"
#include "protocol/posix.h"
#include "protocol/recorded.h"

namespace shakedown::runner {
namespace {

constexpr auto kPositionalPrefixes = std::to_array<std::string_view>(
    {"JAX_BACKEND_TARGET", "JAX_COORDINATOR_", "JAX_PROCESS_", "JAX_NUM_PROCESSES", "JAX_LOCAL_DEVICE_IDS",
     "TPU_WORKER_", "TPU_PROCESS_ADDRESSES", "TPU_NAME", "MEGASCALE_COORDINATOR_", "MEGASCALE_SLICE_ID"});

std::string value_of(const Variables& variables, const std::string& name) {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

int host_in_role(const AttemptSpec& spec, const HostPlace& place) { return place.host - spec.cast.first_host; }

bool suite_decides(const AttemptSpec& spec, const std::string& name) {
  return spec.env.contains(name) || std::ranges::count(spec.unset, name) > 0;
}

// Each job has a copy of its stack, so a path into that, as JAX puts in TPU_LIBRARY_PATH, would differ in every run.
std::string without_stack_folder(std::string value, const AttemptSpec& spec) {
  if (spec.stack_folder.empty()) return value;
  for (size_t at = value.find(spec.stack_folder); at != std::string::npos; at = value.find(spec.stack_folder, at + 1))
    value.replace(at, spec.stack_folder.size(), kStackFolderMark);
  return value;
}

// JAX takes Open MPI's local rank for the one GPU to use, unless it is told otherwise.
std::string gpus_of_process(const AttemptSpec& spec, const HostPlace& place, int local_rank) {
  const int sharers = spec.processes * (spec.one_machine ? spec.hosts : 1);
  const int position = local_rank + (spec.one_machine ? host_in_role(spec, place) * spec.processes : 0);
  const int share = std::max(1, place.gpus / sharers);
  std::string ids;
  for (int i = 0; i < share; ++i) ids += (i > 0 ? "," : "") + std::to_string((position * share + i) % place.gpus);
  return ids;
}

Variables peer_variables(const AttemptSpec& spec, const HostPlace& place, int local_rank) {
  using std::to_string;
  const size_t colon = spec.coordinator.rfind(':');
  const std::string address = spec.coordinator.substr(0, colon);
  const std::string port = spec.coordinator.substr(colon + 1);
  const int rank = host_in_role(spec, place) * spec.processes + local_rank;
  const int ranks = spec.hosts * spec.processes;
  const int ranks_in_slice = ranks / spec.slices;
  Variables variables = {
      // A bare jax.distributed.initialize() reads no count or id of JAX's own, but it does read Open MPI's.
      {"JAX_COORDINATOR_ADDRESS", spec.coordinator},
      {"OMPI_MCA_orte_hnp_uri", ""},
      {"OMPI_COMM_WORLD_SIZE", to_string(ranks)},
      {"OMPI_COMM_WORLD_RANK", to_string(rank)},
      {"OMPI_COMM_WORLD_LOCAL_RANK", to_string(local_rank)},
      // MaxText, on GPUs and on CPUs.
      {"JAX_COORDINATOR_IP", address},
      {"JAX_COORDINATOR_PORT", port},
      {"NNODES", to_string(spec.hosts)},
      {"NODE_RANK", to_string(host_in_role(spec, place))},
      {"JOB_INDEX", to_string(rank / ranks_in_slice)},
      {"JOB_COMPLETION_INDEX", to_string(rank % ranks_in_slice)},
      {"PROCESSES_IN_JOB", to_string(ranks_in_slice)},
      {"JAX_PROCESS_COUNT", to_string(ranks)},
      // torchrun, and torch.distributed without it.
      {"PET_NNODES", to_string(spec.hosts)},
      {"PET_NODE_RANK", to_string(host_in_role(spec, place))},
      {"PET_MASTER_ADDR", address},
      {"PET_MASTER_PORT", port},
      {"MASTER_ADDR", address},
      {"MASTER_PORT", port},
      {"RANK", to_string(rank)},
      {"WORLD_SIZE", to_string(ranks)},
      {"LOCAL_RANK", to_string(local_rank)},
      {"LOCAL_WORLD_SIZE", to_string(spec.processes)},
  };
  if (spec.one_machine) variables["JAX_COORDINATOR_BIND_ADDRESS"] = spec.coordinator;
  if (place.gpus > 0) variables["JAX_LOCAL_DEVICE_IDS"] = gpus_of_process(spec, place, local_rank);
  return variables;
}

}  // namespace

Variables inherited_variables() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

Variables host_variables(Variables inherited, const AttemptSpec& spec) {
  Variables variables = std::move(inherited);
  // Left over where Shakedown itself runs inside a job.
  for (const char* name : {"SHAKEDOWN_SHARED", "SHAKEDOWN_STEPS", "SHAKEDOWN_SHARDS", "SHAKEDOWN_QUARANTINE"})
    variables.erase(name);
  variables["PYTHONUNBUFFERED"] = "1";
  variables["PYTHONFAULTHANDLER"] = "1";
  for (const auto& [name, value] : spec.env) variables[name] = value;
  for (const std::string& name : spec.unset) variables.erase(name);
  if (!spec.stack_folder.empty()) {
    const std::string path = value_of(variables, "PATH");
    variables["PATH"] = spec.stack_folder + "/bin:" + (path.empty() ? "/usr/local/bin:/usr/bin:/bin" : path);
    variables["VIRTUAL_ENV"] = spec.stack_folder;
    variables.erase("PYTHONHOME");
  }
  return variables;
}

Variables process_variables(Variables host, const AttemptSpec& spec, const HostPlace& place, int local_rank) {
  using std::to_string;
  Variables variables = std::move(host);
  for (auto& [name, value] : peer_variables(spec, place, local_rank)) {
    // Under mpirun, Open MPI's variables are the real ones.
    if (!suite_decides(spec, name) && !(spec.mpi && name.starts_with("OMPI_"))) variables[name] = std::move(value);
  }
  variables["SHAKEDOWN_HOST"] = to_string(host_in_role(spec, place));
  variables["SHAKEDOWN_HOSTS"] = to_string(spec.hosts);
  variables["SHAKEDOWN_SLICE"] = to_string(host_in_role(spec, place) / (spec.hosts / spec.slices));
  variables["SHAKEDOWN_SLICES"] = to_string(spec.slices);
  variables["SHAKEDOWN_RANK"] = to_string(host_in_role(spec, place) * spec.processes + local_rank);
  variables["SHAKEDOWN_RANKS"] = to_string(spec.hosts * spec.processes);
  variables["SHAKEDOWN_COORDINATOR"] = spec.coordinator;
  variables["SHAKEDOWN_SOURCE"] = spec.source;
  variables["SHAKEDOWN_OUTPUT"] = place.output;
  if (!spec.shared.empty()) variables["SHAKEDOWN_SHARED"] = spec.shared;
  return variables;
}

Variables worth_recording(const Variables& variables, const AttemptSpec& spec) {
  Variables kept;
  for (const auto& [name, value] : variables) {
    const auto starts = [&name](std::string_view prefix) { return name.starts_with(prefix); };
    if (name.starts_with("SHAKEDOWN_") || std::ranges::count(spec.secrets, name) > 0) continue;
    const bool matters = std::ranges::any_of(kRecordedPrefixes, starts) &&
                         std::ranges::none_of(kPositionalPrefixes, starts) && !names_a_credential(name);
    if (matters || suite_decides(spec, name)) kept.emplace(name, without_stack_folder(value, spec));
  }
  return kept;
}

std::string find_on_path(const std::string& name, const Variables& variables) {
  const std::string path = value_of(variables, "PATH");
  for (const std::string_view folder : fields_of(path, ':')) {
    std::string program = std::string(folder) + "/" + name;
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  return "";
}

}  // namespace shakedown::runner
