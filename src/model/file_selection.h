// Which of a job's files are judged, and which come back from another machine. All that is judged comes back, so a job
// gets the same verdict wherever it runs. Names are relative to the output or shared folder.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

// A suite's `collect`. A glob that matches a folder matches all in it, and a leading `**/` may stand for no folder.
struct FileSelection {
  std::vector<std::string> include;  // adds to what is judged
  std::vector<std::string> exclude;
};

enum class JobFolder { output, shared };

// What a file is taken for, by its name and those beside it.
enum class FileKind {
  excluded,    // or in a tool's own folder, such as .git or site-packages
  checkpoint,  // an array, or a checkpoint's own record of its arrays
  by_product,  // a picture, a library, a compiler's dump and the like
  wanted,      // one of those two that `include` names only by a wildcard or a folder
  source,      // code or prose, which may quote a log; judged only if it starts as a report or a JSON line does
  evidence,    // all else, and what `include` names by its ending
};

bool matches_glob(std::string_view glob, const std::string& name);
// Whether all in this folder is FileKind::excluded, given that the folder above it is not.
bool is_folder_excluded(const std::string& name, const FileSelection& selection);
// One for each of `names`, which are all the files of one folder.
std::vector<FileKind> kinds_of_files(std::span<const std::string> names, const FileSelection& selection);

// `names` are all the regular files of a folder on another machine. Returns those that may be judged or that `include`
// names, and with no `include` all others too, but for the shared folder's checkpoints.
std::vector<std::string> choose_files(std::vector<std::string> names, const FileSelection& selection, JobFolder from);

}  // namespace shakedown
