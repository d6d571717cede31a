#include "backend/transfer/collect.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"

namespace shakedown::backend {
namespace {

bool matches_one_of(const std::vector<std::string>& globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](std::string glob) {
    while (glob.ends_with('/')) glob.pop_back();
    const auto covers = [&](const std::string& it) { return glob_matches(it, name) || glob_matches(it + "/*", name); };
    return covers(glob) || (glob.starts_with("**/") && covers(glob.substr(3)));
  });
}

// Orbax, TensorStore and PyTorch mark the folders of their checkpoints, and Python its environments.
std::set<fs::path> checkpoint_folders(const std::vector<std::string>& names) {
  constexpr std::array kMarks = {
      "_CHECKPOINT_METADATA", "manifest.ocdbt", ".zarray", "zarr.json", ".metadata", "pyvenv.cfg"};
  std::set<fs::path> folders;
  for (const fs::path name : names) {
    if (std::ranges::count(kMarks, name.filename().native()) > 0) folders.insert(name.parent_path());
  }
  return folders;
}

bool is_of_checkpoint(const fs::path& name, const std::set<fs::path>& folders) {
  constexpr std::array kEndings = {".npy",  ".npz",    ".pt",  ".pth", ".safetensors", ".bin",
                                   ".ckpt", ".distcp", ".pkl", ".h5",  ".msgpack"};
  for (fs::path above = name.parent_path(); !above.empty(); above = above.parent_path()) {
    if (folders.contains(above)) return true;
  }
  return contains(name.native(), ".orbax-checkpoint-tmp") ||
         std::ranges::count(kEndings, name.extension().native()) > 0;
}

}  // namespace

std::vector<std::string> choose_files(std::vector<std::string> names, const FileSelection& collect, JobFolder from) {
  const std::set<fs::path> checkpoints = checkpoint_folders(names);
  std::erase_if(names, [&](const std::string& name) {
    if (name.empty() || name.starts_with('/') || matches_one_of(collect.exclude, name)) return true;
    if (!collect.include.empty()) return !matches_one_of(collect.include, name);
    return from == JobFolder::shared && is_of_checkpoint(name, checkpoints);
  });
  return names;
}

void unpack_collected(const fs::path& archive, const fs::path& folder) {
  // GNU tar refuses ".." and writes through no link of the same archive; an empty folder has no other link.
  const TempFolder fresh(folder.parent_path());
  const ProgramResult unpacked =
      run_program({{"tar", "-xzmf", fs::absolute(archive), "--no-same-owner", "--no-same-permissions"},
                   fresh.path(),
                   {{"TAR_OPTIONS", std::nullopt}}});
  if (!unpacked.ok()) throw SystemError(fmt::format("cannot unpack into {}: {}", folder.native(), trim(unpacked.err)));
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(fresh.path())) {
    if (fs::is_regular_file(entry.symlink_status())) files.push_back(entry.path());
  }
  for (const fs::path& file : files) {
    const fs::path destination = folder / file.lexically_relative(fresh.path());
    make_folders(destination.parent_path());
    fs::rename(file, destination);
  }
}

}  // namespace shakedown::backend
