#include "stack/build/local_files.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/git.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/url.h"
#include "base/walk.h"

namespace shakedown::stack {
namespace {

constexpr off_t kLargeFileBytes = 1 << 20;

bool is_by_product(const fs::path& relative) {
  return std::ranges::any_of(relative, [](const fs::path& part) {
    const std::string& name = part.native();
    return name == ".git" || name == ".shakedown" || name == "__pycache__" || name == kLockFolder ||
           name.ends_with(".egg-info") || (name.starts_with('.') && name.ends_with("_cache"));
  });
}

std::vector<fs::path> walk_project(const Builder& builder, const fs::path& folder, bool with_build = false) {
  std::vector<fs::path> files;
  for (FolderWalk walk(folder); walk.next();) {
    const fs::directory_entry& entry = walk.entry();
    const fs::path relative = walk.name();
    if (entry.is_symlink() || !entry.is_directory()) {
      files.push_back(relative);
    } else if (is_by_product(relative) || (relative == "build" && !with_build) ||
               fs::exists(entry.path() / "pyvenv.cfg") || entry.path() == builder.options().home ||
               entry.path() == builder.options().cache) {
      walk.skip();
    }
  }
  return files;
}

fs::path existing_path(Builder& builder, const std::string& path) {
  fs::path full = (builder.source() / path).lexically_normal();
  if (std::error_code ignored; !fs::exists(full, ignored)) {
    builder.fail(full.native() + " does not exist",
                 "a file is missing; paths in a stack are relative to the suite's folder");
  }
  return full;
}

std::string listing_digest(const Builder& builder, const fs::path& folder, const std::vector<fs::path>& files) {
  std::string listing;
  for (const fs::path& file : files) {
    const fs::path full = folder / file;
    std::error_code ignored;
    listing += file.native() + '\0';
    listing +=
        fs::is_regular_file(full, ignored) ? file_digest(builder, full) : fs::read_symlink(full, ignored).native();
  }
  return sha256_hex(listing);
}

// The one part of a mode that git keeps, and so is the same in every checkout.
bool is_runnable(const fs::path& file) {
  std::error_code ignored;
  const fs::file_status status = fs::status(file, ignored);
  return fs::is_regular_file(status) && (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
}

}  // namespace

bool is_local(std::string_view place) {
  return place.starts_with("file:") || !(contains(place, "://") || place.starts_with("${"));
}

fs::path local_path(std::string_view place) {
  if (!place.starts_with("file:")) return place;
  place.remove_prefix(place.starts_with("file://") ? 7 : 5);
  return url_decoded(place);
}

std::string file_url(const fs::path& absolute) {
  // A plus sign stays, since the URL is a part of what a lock's definition is hashed from.
  return "file://" +
         replace_all(replace_all(url_encoded(absolute.lexically_normal().native()), "%2F", "/"), "%2B", "+");
}

std::vector<fs::path> project_files(const Builder& builder, const fs::path& folder) {
  const ProgramResult listed = run_program(git_in(folder, {"ls-files", "-z", "-co", "--exclude-standard"}));
  std::vector<fs::path> files;
  for (const std::string_view name : split(listed.ok() ? std::string_view(listed.out) : "", '\0')) {
    std::error_code ignored;
    const auto status = fs::symlink_status(folder / name, ignored);
    if (name.empty() || name == "./" || !fs::exists(status)) continue;
    if (!fs::is_directory(status)) {
      files.emplace_back(name);
      continue;
    }
    for (const fs::path& file : walk_project(builder, folder / name)) files.push_back(name / file);  // a submodule
  }
  if (files.empty()) files = walk_project(builder, folder);
  std::erase_if(files, [&](const fs::path& file) {
    const auto status = fs::symlink_status(folder / file);
    return is_by_product(file) || !(fs::is_regular_file(status) || fs::is_symlink(status)) ||
           (folder / file).native().starts_with((builder.options().home / "").native());
  });
  std::ranges::sort(files);
  return files;
}

void copy_project(const Builder& builder, const fs::path& from, const fs::path& to) {
  for (const fs::path& file : project_files(builder, from)) {
    make_folders((to / file).parent_path());
    std::error_code ignored;
    const bool is_file = fs::is_regular_file(from / file, ignored);
    fs::copy(from / file, to / file, is_file ? fs::copy_options::none : fs::copy_options::copy_symlinks);
  }
}

std::string file_digest(const Builder& builder, const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) throw_errno("read", file.native(), errno);
  if (status.st_size < kLargeFileBytes) return sha256_hex(read_file(file));
  const fs::path note =
      builder.cached("notes") / sha256_hex(fmt::format("{} {} {} {} {}", file.native(), status.st_ino, status.st_size,
                                                       status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
  if (auto known = read_file_if_exists(note); known && !known->empty()) return std::move(*known);
  std::string digest = sha256_hex(MappedFile(file).bytes());
  write_file(note, digest);
  return digest;
}

std::string path_digest(Builder& builder, const std::string& path) {
  const fs::path full = existing_path(builder, path);
  return fs::is_directory(full) ? listing_digest(builder, full, project_files(builder, full))
                                : file_digest(builder, full);
}

std::string tree_digest(const Builder& builder, const fs::path& path) {
  const fs::path full = path.lexically_normal();
  if (!fs::is_directory(full))
    return fs::is_regular_file(full) ? file_digest(builder, full) + (is_runnable(full) ? "x" : "") : "";
  std::vector<fs::path> files = walk_project(builder, full, true);
  std::ranges::sort(files);
  std::string runnable;
  for (const fs::path& file : files) {
    if (is_runnable(full / file)) runnable.append(file.native()).push_back('\0');
  }
  return listing_digest(builder, full, files) + runnable;
}

std::string folder_digest(Builder& builder, const std::string& path) {
  const fs::path full = existing_path(builder, path);
  if (!fs::is_directory(full)) return file_digest(builder, full);
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(full)) {
    if (is_archive_name(entry.path().native())) files.push_back(entry.path().filename());
  }
  std::ranges::sort(files);
  return listing_digest(builder, full, files);
}

bool is_archive_name(std::string_view name) {
  return name.ends_with(".whl") || name.ends_with(".tar.gz") || name.ends_with(".zip");
}

}  // namespace shakedown::stack
