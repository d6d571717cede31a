// Which of a job's files are judged, and which come back from another machine. All that is judged comes back, so a job
// gets the same verdict wherever it runs. Names are relative to the output or shared folder.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

// A suite's `collect`. A glob that matches a folder matches all in it, and a leading `**/` may stand for no folder.
struct FileSelection {
  std::vector<std::string> include;  // empty: everything
  std::vector<std::string> exclude;
};

enum class JobFolder { output, shared };

// Why a file or a folder is not judged.
enum class LeftOut {
  excluded,
  not_included,
  checkpoint,  // or a Python environment
  by_product,  // hidden, or by its name source code, a picture, an archive or the like
};

// These two take it that no folder above `name` is left out. `holds` tells whether the folder has a file of some name.
std::optional<LeftOut> why_file_is_left_out(const std::string& name, const FileSelection& selection);
std::optional<LeftOut> why_folder_is_left_out(const std::string& name, const FileSelection& selection, JobFolder from,
                                              const std::function<bool(std::string_view leaf)>& holds);

// `names` are all the regular files of a folder on another machine. Returns those that the globs let through; the
// shared folder's checkpoints stay put unless `include` names them.
std::vector<std::string> choose_files(std::vector<std::string> names, const FileSelection& selection, JobFolder from);

}  // namespace shakedown
