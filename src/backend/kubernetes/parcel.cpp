#include "backend/kubernetes/parcel.h"

#include "backend/host_runner.h"
#include "backend/kubernetes/pod.h"
#include "backend/kubernetes/startup.h"
#include "backend/transfer/shared.h"
#include "backend/transfer/source.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/process.h"
#include "base/text.h"
#include "protocol/file_frames.h"
#include "protocol/places.h"
#include "stack/build/remote.h"

namespace shakedown::backend::kubernetes {
namespace {

using protocol::frame;
using protocol::Say;

std::string in_pod(std::string_view name) { return fmt::format("{}/{}", kPodFolder, name); }

std::string text_file(std::string_view name, std::string_view text) {
  return frame(Say::file, name, "420 0") + frame(Say::bytes, "", text);
}

std::string source_frames(const fs::path& folder, const std::vector<std::string>& names) {
  constexpr size_t kLargest = size_t{1} << 30;
  std::string frames = frame(Say::folder, "source");
  const auto add = [&](const std::string& bytes) { return (frames += bytes).size() <= kLargest; };
  for (const std::string& name : names) {
    const fs::path file = folder / name;
    if (fs::is_symlink(file)) {
      add(frame(Say::link, "source/" + name, fs::read_symlink(file).native()));
    } else if (const std::string error = protocol::send_file(file, "source/" + name, add); !error.empty()) {
      throw SystemError(error);
    }
    if (frames.size() > kLargest) {
      reject("{} holds more than {}, which is too much to send to each pod; list its data in .gitignore",
             folder.native(), format_bytes(kLargest));
    }
  }
  return frames;
}

// The result goes last: with it, a host counts as whole.
std::string rescue_script(const std::string& url) {
  return fmt::format(
      "command -v rclone >/dev/null || exit 0\n"
      "{2}\n"
      "rclone copy -L --exclude '/*.json' {0} {1} && rclone copy --include '/*.result.json' {0} {1}\n",
      protocol::kPodAttemptFolder, shell_quote(rclone_path(url)), kLeadRcloneToS3);
}

// Only a stack in a cache that others use needs a private copy.
std::string add_stack(const JobSpec& job, const stack::RemoteBuild& build, protocol::AttemptSpec& spec) {
  if (build.script.empty()) return frame(Say::prepare);
  const std::string& cache = settings_of(job).cache;
  spec.stack_folder = in_pod(cache.empty() ? "stacks/" + job.work.stack.lock : "stack");
  const std::vector<std::string> command = {"bash", "install.sh", cache.empty() ? in_pod("stacks") : cache, spec.source,
                                            cache.empty() ? "" : spec.stack_folder};
  return text_file("install.sh", build.script) + frame(Say::prepare, "", shell_join(command));
}

}  // namespace

std::string shared_in_pods(const TargetSpec& target) {
  return target.shared.starts_with(kClaimScheme) ? kClaimFolder : target.shared;
}

std::string shared_in_pods(const JobSpec& job, const fs::path& home, const fs::path& local_folder) {
  return shared_below(shared_in_pods(job.where.target), home, local_folder);
}

std::vector<Parcel> Packer::pack(const std::vector<RolePods>& roles) {
  std::vector<Parcel> parcels;
  std::vector<std::string> extra;
  for (const RolePods& pods : roles) {
    if (pods.has_runner) parcels.push_back(pack_role(pods.launch, extra));
  }
  const auto frames = source(roles.front().launch, extra);
  for (Parcel& parcel : parcels) parcel.source = frames;
  return parcels;
}

Parcel Packer::pack_role(const Launch& launch, std::vector<std::string>& extra) const {
  const JobSpec& job = launch.job;
  const stack::RemoteBuild build = stack::remote_build(job, {home_, cache_});
  protocol::AttemptSpec spec = attempt_spec(launch);
  spec.source = in_pod("source");
  spec.shared = shared_in_pods(job, home_, launch.shared);
  std::string secrets;
  for (const auto& [name, value] : build.secrets) secrets += frame(Say::build_variable, name, value);
  const auto& from_cluster = settings_of(job).secret_variables;
  for (const std::string& name : job.work.secrets) {
    if (!from_cluster.contains(name)) secrets += frame(Say::secret, name, get_env(name).value_or(""));
  }
  for (const auto& [name, source] : from_cluster) spec.secrets.push_back(name);
  std::string frames;
  if (is_bucket(spec.shared)) {
    frames += text_file(protocol::kPodRescueScript,
                        rescue_script(fmt::format("{}/{}/{}", spec.shared, kRescueFolder, launch.resource)));
  } else if (!spec.shared.empty()) {
    frames += frame(Say::folder, spec.shared);
  }
  const std::string last = add_stack(job, build, spec);
  frames += text_file(fmt::format("{}/{}", protocol::kPodAttemptFolder, protocol::kSpecName), protocol::encode(spec));
  extra.insert(extra.end(), build.files.begin(), build.files.end());
  return {nullptr, std::make_shared<const std::string>(std::move(secrets)),
          std::make_shared<const std::string>(frames + last)};
}

std::shared_ptr<const std::string> Packer::source(const Launch& launch, const std::vector<std::string>& extra) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(sources_, [](const auto& known) { return known.second.expired(); });
  auto& known = sources_[null_ended({std::to_string(launch.run_id), launch.job.work.source}) + null_ended(extra)];
  auto frames = known.lock();
  if (!frames) {
    const fs::path folder = launch.job.work.source;
    known = frames = std::make_shared<const std::string>(source_frames(folder, source_files(folder, extra, home_)));
  }
  return frames;
}

}  // namespace shakedown::backend::kubernetes
