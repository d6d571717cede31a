#include "model/file_selection.h"

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "base/text.h"

namespace shakedown {
namespace {

// Orbax, TensorStore and PyTorch mark the folders of their checkpoints with these files, and Python its environments.
constexpr auto kCheckpointMarkers = std::to_array<std::string_view>(
    {"_CHECKPOINT_METADATA", "manifest.ocdbt", ".zarray", "zarr.json", ".metadata", "pyvenv.cfg"});
constexpr auto kCheckpointEndings = std::to_array<std::string_view>(
    {".npy", ".npz", ".pt", ".pth", ".safetensors", ".bin", ".ckpt", ".distcp", ".pkl", ".h5", ".msgpack"});
constexpr auto kByProductEndings = std::to_array<std::string_view>(
    {".py",    ".pyc",      ".ipynb",  ".sh",           ".sbatch", ".so",   ".o",    ".a",    ".h",       ".cc",
     ".cpp",   ".cu",       ".md",     ".rst",          ".yml",    ".yaml", ".toml", ".html", ".js",      ".png",
     ".jpg",   ".svg",      ".pdf",    ".pb",           ".hlo",    ".ll",   ".ptx",  ".mlir", ".dot",     ".diff",
     ".patch", ".tfrecord", ".arrow",  ".whl",          ".lock",   ".db",   ".idx",  ".tmp",  ".parquet", ".zip",
     ".tar",   ".nsys-rep", ".sqlite", ".trace.json.gz"});

std::string_view leaf_of(std::string_view name) { return name.substr(name.rfind('/') + 1); }

bool ends_with_one_of(std::span<const std::string_view> endings, std::string_view name) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

bool matches_one_of(const std::vector<std::string>& globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](std::string glob) {
    while (glob.ends_with('/')) glob.pop_back();
    const auto covers = [&](const std::string& it) { return glob_matches(it, name) || glob_matches(it + "/*", name); };
    return covers(glob) || (glob.starts_with("**/") && covers(glob.substr(3)));
  });
}

std::optional<LeftOut> left_out_by_globs(const std::string& name, const FileSelection& selection) {
  if (matches_one_of(selection.exclude, name)) return LeftOut::excluded;
  if (!selection.include.empty() && !matches_one_of(selection.include, name)) return LeftOut::not_included;
  return std::nullopt;
}

// TensorBoard's files end in a machine's name, which may be node.example.pt.
bool is_checkpoint_file(std::string_view leaf) {
  return ends_with_one_of(kCheckpointEndings, leaf) && !contains(leaf, "tfevents");
}

bool is_by_product_file(std::string_view leaf) {
  if (contains(leaf, "tfevents")) return leaf.ends_with(".profile-empty");
  const bool compiler_dump = leaf.starts_with("module_") && leaf.find_first_of("0123456789") == 7;
  return compiler_dump || leaf.starts_with('.') || ends_with_one_of(kByProductEndings, leaf);
}

// Orbax writes these before their markers.
bool is_named_as_checkpoint(std::string_view leaf) {
  return leaf.starts_with("ocdbt.process_") || contains(leaf, ".orbax-checkpoint-tmp");
}

bool checkpoints_stay_put(const FileSelection& selection, JobFolder from) {
  return from == JobFolder::shared && selection.include.empty();
}

}  // namespace

std::optional<LeftOut> why_file_is_left_out(const std::string& name, const FileSelection& selection) {
  if (const auto reason = left_out_by_globs(name, selection)) return reason;
  if (is_checkpoint_file(leaf_of(name))) return LeftOut::checkpoint;
  return is_by_product_file(leaf_of(name)) ? std::optional(LeftOut::by_product) : std::nullopt;
}

std::optional<LeftOut> why_folder_is_left_out(const std::string& name, const FileSelection& selection, JobFolder from,
                                              const std::function<bool(std::string_view leaf)>& holds) {
  if (matches_one_of(selection.exclude, name)) return LeftOut::excluded;
  const std::string_view leaf = leaf_of(name);
  if (leaf.starts_with('.') || leaf == "__pycache__" || leaf == "node_modules" || leaf == "site-packages")
    return LeftOut::by_product;
  // Where the folder would come back from another machine without its marker, the marker counts nowhere.
  const auto marks = [&](std::string_view marker) {
    return holds(marker) &&
           (checkpoints_stay_put(selection, from) || !left_out_by_globs(name + "/" + std::string(marker), selection));
  };
  if (is_named_as_checkpoint(leaf) || std::ranges::any_of(kCheckpointMarkers, marks)) return LeftOut::checkpoint;
  return std::nullopt;
}

std::vector<std::string> choose_files(std::vector<std::string> names, const FileSelection& selection, JobFolder from) {
  std::set<std::string, std::less<>> marked;
  for (const std::string& name : names) {
    if (contains(name, "/") && std::ranges::count(kCheckpointMarkers, leaf_of(name)) > 0)
      marked.insert(name.substr(0, name.rfind('/')));
  }
  const auto is_of_checkpoint = [&](std::string_view name) {
    for (size_t end = name.find('/'); end != std::string_view::npos; end = name.find('/', end + 1)) {
      if (marked.contains(name.substr(0, end)) || is_named_as_checkpoint(leaf_of(name.substr(0, end)))) return true;
    }
    return is_checkpoint_file(leaf_of(name));
  };
  std::erase_if(names, [&](const std::string& name) {
    return name.empty() || name.starts_with('/') || left_out_by_globs(name, selection) ||
           (checkpoints_stay_put(selection, from) && is_of_checkpoint(name));
  });
  return names;
}

}  // namespace shakedown
