#include "backend/kubernetes/office.h"

#include <algorithm>

#include "backend/host_runner.h"
#include "backend/kubernetes/startup.h"
#include "backend/ownership.h"
#include "backend/transfer/shared.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/text.h"
#include "protocol/frames.h"
#include "protocol/letters.h"

namespace shakedown::backend::kubernetes {
namespace {

// In the attempt's folder, for a later owner: the office's name, and then a line with each role's pad.
constexpr const char* kSlipName = ".post";
constexpr const char* kSourceName = "source.frames";

std::string below(std::string_view place, std::string_view name) {
  while (place.ends_with('/')) place.remove_suffix(1);
  return fmt::format("{}/{}", place, name);
}

std::string shared_here(const TargetSpec& target) {
  return target.kubernetes && !target.kubernetes->shared_here.empty() ? target.kubernetes->shared_here : target.shared;
}

std::string office_prefix(const Site& site) { return fmt::format("shakedown-post-{}-", owner_id(site.context.home)); }

// With room to spare, since a later owner's secrets may be longer.
std::string new_pad(size_t bytes) {
  constexpr size_t kPiece = 256;
  std::string pad;
  while (bytes > 0 && pad.size() < 2 * (bytes + kPiece)) pad += random_hex(kPiece);
  return pad;
}

std::vector<std::string> folders_in(const std::string& place) {
  std::vector<std::string> names;
  if (is_bucket(place)) {
    const std::string listed = call_rclone({"lsf", "--dirs-only", "--dir-slash=false", rclone_path(place)});
    for (const std::string_view line : split_lines(listed)) names.emplace_back(line);
  } else {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(place, missing)) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

bool has_shared_folders(const fs::path& run) {
  std::error_code missing;
  return std::ranges::any_of(fs::directory_iterator(run, missing),
                             [&](const auto& job) { return fs::exists(job.path() / "shared", missing); });
}

}  // namespace

Post& post_parcel(Site& site, const Launch& launch, bool pods_exist, std::vector<Parcel>& parcels, Marks& marks) {
  const fs::path file = launch.folder / kSlipName;
  // An office serves one run, since one process owns a run and reads all the letters there.
  if (!fs::exists(file)) {
    std::string text = fmt::format("{}{}-{}", office_prefix(site), launch.run_id, site.name);
    for (const Parcel& parcel : parcels) text += "\n" + new_pad(parcel.secrets->size());
    write_file(file, text, 0600);
  }
  const std::string slip = read_file(file);
  const auto lines = split(slip, '\n');
  marks.office = below(shared_in_pods(site.target), lines.front());
  marks.pads = {lines.begin() + 1, lines.end()};
  Post& post = site.post(below(shared_here(site.target), lines.front()));
  std::map<std::string, std::string_view> files;
  if (!pods_exist) {
    files[kSourceName] = *parcels.front().source;
    for (const std::string architecture : {"x86_64", "aarch64"}) {
      if (const auto program = runner_program(architecture); !program.empty()) files["agent-" + architecture] = program;
    }
  }
  post.admit(launch.resource, files);
  for (size_t role = 0; role < parcels.size(); ++role) {
    Parcel& parcel = parcels[role];
    const auto sealed = protocol::under_pad(*parcel.secrets, role < marks.pads.size() ? marks.pads[role] : "");
    if (!sealed) reject("the job's secrets have grown since its pods were created; run it again");
    parcel.source =
        std::make_shared<const std::string>(protocol::frame(protocol::Say::include, below(kParcelFolder, kSourceName)));
    parcel.secrets = std::make_shared<const std::string>(protocol::frame(protocol::Say::sealed, "", *sealed));
  }
  return post;
}

void withdraw_parcel(Site& site, const Launch& launch, Post* post) {
  if (post == nullptr) {
    const auto slip = read_file_if_exists(launch.folder / kSlipName);
    if (!slip) return;
    post = &site.post(below(shared_here(site.target), split(*slip, '\n').front()));
  }
  post->dismiss(launch.resource);
  remove_tree(launch.folder / kSlipName);
}

Examination examine_post(const TargetSpec& target) {
  const std::string place = shared_here(target);
  const std::string probe = below(place, "shakedown-probe-" + random_hex(8));
  try {
    if (is_bucket(place)) {
      if (!find_program("rclone")) return {false, "shared", fmt::format("{} needs rclone; install it", place)};
      call_rclone({"rcat", "--retries=1", "--low-level-retries=2", rclone_path(probe)}, "\n");
      call_rclone({"deletefile", rclone_path(probe)});
    } else {
      write_file(probe, "");
      fs::remove(probe);
    }
  } catch (const std::runtime_error& error) {
    return {false, "shared",
            fmt::format(R"({}; without exec, this machine must write to {}: {})", printable_line(error.what(), 500),
                        place, is_bucket(place) ? "log in" : R"(mount it, or say where it is with "shared_here")")};
  }
  return {true, "shared", fmt::format("{} can be written, and takes the place of exec", place)};
}

std::vector<std::string> sweep_offices(const Site& site, bool dry_run) {
  const std::string place = shared_here(site.target);
  const std::string prefix = office_prefix(site);
  std::vector<std::string> removed;
  for (const std::string& name : folders_in(place)) {
    if (!name.starts_with(prefix)) continue;
    const std::string run(split(std::string_view(name).substr(prefix.size()), '-').front());
    if (!parse_int(run) || has_shared_folders(site.context.home / "runs" / run)) continue;
    removed.push_back(below(place, name));
    if (dry_run) continue;
    if (is_bucket(place)) {
      call_rclone({"delete", rclone_path(removed.back())});
    } else {
      remove_tree(removed.back());
    }
  }
  return removed;
}

}  // namespace shakedown::backend::kubernetes
