#include "backend/ssh/steps.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/failures.h"
#include "backend/host_runner.h"
#include "backend/ownership.h"
#include "backend/transfer/shared.h"
#include "backend/transfer/source.h"
#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "base/walk.h"
#include "model/credentials.h"
#include "stack/build/remote.h"
#include "stack/image/reference.h"

namespace shakedown::backend::ssh {
namespace {

Script script_with_places(const Launch& launch, const std::string& shared) {
  Script script(launch.job.where.target);
  if (!launch.image.empty()) script.set("image", stack::without_tag(launch.image));
  if (!is_bucket(shared)) script.set("shared", shared);
  return script;
}

}  // namespace

std::string host_name(const Launch& launch, int host) { return fmt::format("{}-{}", launch.resource, host); }

Input staging_input(const Launch& launch, const Context& context, const std::string& shared) {
  const JobSpec& job = launch.job;
  const stack::RemoteBuild build = stack::remote_build(job, {context.home, context.cache});
  const auto expiry = expiry_of(job, current_time()).time_since_epoch() / std::chrono::seconds(1);
  Script script = script_with_places(launch, shared);
  script.set("host_setup", job.where.target.ssh->host_setup).set("stack_script", build.script);
  if (job.where.target.can().rents_machines) script.set("own_machine", "yes");
  script.export_variables(build.secrets).call({"stage", fmt::format("{} {}", owner_id(context.home), expiry)});
  return make_input(script.text(), pack_source(job.work.source, build.files, context.home));
}

Script start_script(const Launch& launch, const Probe& probe, const std::string& coordinator,
                    const std::string& shared) {
  protocol::AttemptSpec spec = attempt_spec(launch);
  spec.coordinator = coordinator;
  spec.one_machine = coordinator.starts_with("127.");
  spec.shared = shared;
  spec.source = probe.folder + "/source";
  if (!launch.job.work.stack.lock.empty() && !launch.job.work.stack.has_image())
    spec.stack_folder = probe.folder + "/stack";
  std::map<std::string, std::string> secrets;
  for (const std::string& name : launch.job.work.secrets) secrets[name] = get_env(name).value_or("");
  Script script = script_with_places(launch, shared);
  script.set("spec", protocol::encode(spec)).set("runner", runner_name(probe.architecture));
  script.set_list("container_options", launch.job.where.target.ssh->container_options);
  script.set_list("secret_names", launch.job.work.secrets).export_variables(secrets).call({"start"});
  return script;
}

std::string coordinator_of(const Links& links, const Probe& first) {
  std::string address = links[0]->machine().address;
  // Through a tunnel ssh arrives on loopback, and not every framework takes an IPv6 address.
  const bool usable = !first.address.empty() && !first.address.starts_with("127.") && !contains(first.address, ":");
  if (address.empty()) address = usable ? first.address : first.hostname;
  if (std::ranges::count(links, links[0]) == std::ssize(links)) address = "127.0.0.1";
  return fmt::format("{}:{}", address, first.port);
}

Report read_report(std::string_view text) {
  const auto fields = split(text, '\0');
  if (fields.size() < 5) return {};
  return {parse_int(fields[0]).value_or(0),
          std::string(fields[1]),
          std::string(fields[2]),
          std::string(fields[3]),
          {fields.begin() + 4, fields.end() - 1}};
}

void unpack_collected(const fs::path& archive, const fs::path& folder) {
  // GNU tar refuses ".." and writes through no link of the same archive; an empty folder has no other link.
  const TempFolder fresh(folder.parent_path());
  const ProgramResult unpacked =
      run_program({{"tar", "-xzmf", fs::absolute(archive), "--no-same-owner", "--no-same-permissions"},
                   fresh.path(),
                   {{"TAR_OPTIONS", std::nullopt}}});
  if (!unpacked.ok()) throw SystemError(fmt::format("cannot unpack into {}: {}", folder.native(), trim(unpacked.err)));
  for (FolderWalk walk(fresh.path()); walk.next();) {
    if (!fs::is_regular_file(walk.entry().symlink_status())) continue;
    const fs::path destination = folder / walk.name();
    make_folders(destination.parent_path());
    fs::rename(walk.entry(), destination);
  }
}

Failure call_failure(int host, const Machine& machine, const Reply& reply) {
  const std::string text = fmt::format("{}: {}", machine.name, reply.complaint());
  if (reply.dropped())
    return failure_here(Cause::node_lost, "The machine could not be reached for the target's `link_timeout`.", text,
                        host);
  if (reply.status == static_cast<int>(Trouble::gone))
    return failure_here(Cause::node_lost, "The attempt's folder is no longer on the machine.", text, host);
  return failure_here(Cause::storage, "The job's files could not be put on the machine, or brought back.", text, host);
}

Failure staging_failure(const Launch& launch, int host, const Machine& machine, const Reply& reply) {
  const auto is = [&](Trouble trouble) { return reply.status == static_cast<int>(trouble); };
  Failure failure = call_failure(host, machine, reply);
  if ((reply.dropped() || reply.out.empty()) && !is(Trouble::setup_failed)) return failure;
  const std::string file = fmt::format("staging-{}.txt", host);
  const std::string output = without_credentials(reply.out);
  write_file(launch.folder / file, output);
  failure.evidence = {last_line_of(file, output)};
  if (is(Trouble::setup_failed)) {
    failure.cause = Cause::bad_config;
    failure.hint = fmt::format("The target's `host_setup` failed on {}.", machine.name);
  } else if (is(Trouble::no_image)) {
    failure.cause = Cause::image_pull;
    failure.hint =
        fmt::format("{} could not pull the image. It must be in a registry that the machine can reach.", machine.name);
  } else if (is(Trouble::stack_failed)) {
    failure = stack::remote_build_failure(launch.job, output, file).as_failure();
    failure.host = host;
  }
  return failure;
}

Failure missing_result(const Launch& launch, int host, const Machine& machine, const Report& report) {
  const std::string complaints = replace_all(trim(report.complaints), "\n", "; ");
  const std::string text = fmt::format("{}: {}", machine.name, complaints.empty() ? "no result file" : complaints);
  if (report.got != "began" && !launch.image.empty())
    return failure_here(Cause::image_pull, "The image's container did not start on the machine.", text, host);
  if (report.got != "began" || contains(complaints, "shakedown-host: "))
    return failure_here(Cause::storage, "The host runner could not work in the target's `folder`.", text, host);
  return failure_here(Cause::node_lost, "The host's runner was killed, or the machine restarted.", text, host);
}

}  // namespace shakedown::backend::ssh
