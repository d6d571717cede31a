#include "backend/host_runner.h"

#include "backend/roles.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/machine.h"
#include "base/process.h"
#include "base/text.h"

extern "C" const shakedown::EmbeddedEntry shakedown_runners[];

namespace shakedown::backend {
namespace {

std::string describe_roles(const Launch& launch) {
  std::string text = "roles:\n";
  for (const Launch& own : role_launches(launch)) {
    const Role& role = launch.job.roles[own.cast.role];
    const Json fields = {{"stack", own.job.work.stack.name},
                         {"accelerator", role.accelerator},
                         {"hosts", role.total_hosts()},
                         {"service", role.service},
                         {"needs", role.needs}};
    text += fmt::format("  {}:\n", dump_json(role.name));
    for (const auto& [key, value] : fields.items()) text += fmt::format("    {}: {}\n", key, dump_json(value));
    const std::string scripts = describe_scripts(own);
    for (const std::string_view line : split_lines(scripts)) text += fmt::format("    {}\n", line);
  }
  return text;
}

}  // namespace

std::string_view runner_program(std::string_view architecture) {
  for (const EmbeddedFile& file : embedded_files(shakedown_runners, "")) {
    if (file.name == architecture) return file.bytes;
  }
  return {};
}

fs::path install_runner(const fs::path& folder) {
  const std::string_view program = runner_program(this_machines_architecture());
  const fs::path path = folder / sha256_hex(program).substr(0, 16) / "shakedown-host";
  std::error_code missing;
  if (fs::file_size(path, missing) != program.size()) {
    make_folders(path.parent_path());
    write_file(path, program, 0777);
  }
  return path;
}

protocol::AttemptSpec attempt_spec(const Launch& launch) {
  const JobSpec& job = launch.job;
  protocol::AttemptSpec spec{.run = job.work.run,
                             .setup = job.work.setup,
                             .unset = launch.hidden_secrets,
                             .secrets = job.work.secrets,
                             .workdir = job.work.workdir,
                             .hosts = job.where.total_hosts(),
                             .slices = job.where.slices,
                             .processes = job.where.processes,
                             .mpi = job.where.mpi,
                             .timeout_ms = job.checks.timeout.value_or(Duration(0)).count(),
                             .cast = launch.cast};
  if (job.where.mpi || !launch.cast.roles.empty()) spec.token = sha256_hex(launch.resource + launch.folder.native());
  if (job.work.first_host_only) {
    spec.run.insert(0, R"([ "$SHAKEDOWN_HOST" = 0 ] || exit 0; )");
    // TensorFlow finds the other hosts of a slice by this.
    if (job.where.target.can().rents_machines && job.where.hardware && job.where.hardware->tpu &&
        job.where.slices == 1 && !job.work.env.contains("TPU_NAME"))
      spec.env["TPU_NAME"] = launch.resource;
  }
  for (const auto& [name, value] : job.work.env) {
    std::erase(spec.unset, name);
    if (value) {
      spec.env[name] = *value;
    } else {
      spec.unset.push_back(name);
    }
  }
  spec.env["SHAKEDOWN_RUN"] = std::to_string(launch.run_id);
  spec.env["SHAKEDOWN_JOB"] = std::to_string(launch.job_id);
  spec.env["SHAKEDOWN_ATTEMPT"] = std::to_string(launch.attempt);
  if (job.checks.steps) spec.env["SHAKEDOWN_STEPS"] = std::to_string(*job.checks.steps);
  return spec;
}

void write_attempt_specs(const Launch& launch, const std::vector<protocol::AttemptSpec>& of_roles) {
  for (const protocol::AttemptSpec& spec : of_roles) {
    for (int host = spec.cast.first_host; spec.cast.role > 0 && host < spec.cast.first_host + spec.hosts; ++host)
      write_file(launch.folder / protocol::spec_name(host), protocol::encode(spec));
  }
  write_file(launch.folder / protocol::kSpecName, protocol::encode(of_roles.front()));
}

std::string describe_scripts(const Launch& launch) {
  const JobSpec& job = launch.job;
  if (!job.roles.empty()) return describe_roles(launch);
  const Json fields = {{"processes", job.where.processes},
                       {"launcher", job.where.mpi ? "mpi" : "direct"},
                       {"env", job.work.env},
                       {"secrets", job.work.secrets},
                       {"setup", job.work.setup},
                       {"run", job.work.run}};
  std::string text;
  for (const auto& [key, value] : fields.items()) text += fmt::format("{}: {}\n", key, dump_json(value));
  if (job.work.first_host_only) text += "run_on: first-host\n";
  return text;
}

uintmax_t log_size(const Launch& launch, int host) {
  std::error_code missing;
  const uintmax_t size = fs::file_size(launch.folder / protocol::log_name(host), missing);
  return missing ? 0 : size;
}

void require_secrets(const JobSpec& job) {
  for (const std::string& name : job.work.secrets) {
    if (get_env(name).value_or("").empty()) {
      reject("test \"{0}\" needs the secret {1}, which is not set; export {1} and run again", job.test, name);
    }
  }
}

}  // namespace shakedown::backend
