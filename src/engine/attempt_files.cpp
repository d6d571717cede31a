#include "engine/attempt_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "backend/failures.h"
#include "base/text.h"

namespace shakedown::engine {
namespace {

constexpr const char* kFileTroubleHint =
    "The job's own files were deleted, replaced or put out of reach while it ran, so it cannot be judged. A job may "
    "change only what is inside SHAKEDOWN_OUTPUT and SHAKEDOWN_SHARED.";
constexpr const char* kMovedHint =
    "The project was moved while this attempt ran, and its hosts knew only the old place.";

Failure file_trouble(std::string text) {
  return backend::failure_here(Cause::storage, kFileTroubleHint, std::move(text));
}

bool was_deleted(const Fd& file) {
  struct stat status{};
  return file && (fstat(file.get(), &status) != 0 || status.st_nlink == 0);
}

// What stands there in place of the wanted kind of thing; nothing if all is well, or if the place is empty.
std::optional<Failure> find_impostor(const fs::path& path, fs::file_type wanted) {
  std::error_code error;
  const fs::file_type own = fs::symlink_status(path, error).type();
  if (own == wanted || own == fs::file_type::not_found || fs::status(path, error).type() == wanted) return std::nullopt;
  return file_trouble(path.native() + (error                                ? " cannot be reached: " + error.message()
                                       : wanted == fs::file_type::directory ? " is no longer a folder"
                                                                            : " is no longer a file"));
}

}  // namespace

bool is_file_trouble(const Failure& failure) { return failure.hint == kFileTroubleHint; }
bool was_cut_by_a_move(const Failure& failure) { return failure.hint == kMovedHint; }

std::optional<Failure> file_trouble_from(const std::exception& error) {
  constexpr std::array kOfTheMachine = {ENOSPC, EDQUOT, EFBIG, EMFILE, ENFILE, ENOMEM, EAGAIN};
  const auto is_named = [&](int code) { return contains(error.what(), std::generic_category().message(code)); };
  if (std::ranges::any_of(kOfTheMachine, is_named)) return std::nullopt;
  return file_trouble(error.what());
}

void AttemptFiles::open(bool has_started) {
  std::error_code ignored;
  if (has_started && !fs::is_directory(launch_.folder, ignored))
    found_on_opening_ = file_trouble(launch_.folder.native() + " was deleted");
  // With no owner to watch it, a folder that was made again shows only by what it lacks.
  if (has_started && !found_on_opening_ && launch_.job.where.target.can().runs_here &&
      !fs::exists(launch_.folder / protocol::kSpecName, ignored))
    found_on_opening_ = file_trouble(launch_.folder.native() + " was emptied");
  make_folders(launch_.folder.parent_path());
  if (!has_started) make_folders(launch_.shared);
  make_folders(launch_.folder);
  folder_ = open_file(launch_.folder, O_RDONLY | O_DIRECTORY);
  if (!found_on_opening_ && launch_.job.where.target.can().runs_here) found_on_opening_ = find_move();
}

// Hosts that had all ended before the move have left everything in the folder.
std::optional<Failure> AttemptFiles::find_move() const {
  std::error_code ignored;
  const fs::path file = launch_.folder / protocol::kSpecName;
  protocol::AttemptSpec given;
  if (!fs::is_regular_file(file, ignored) || !protocol::decode(read_file(file), given)) return std::nullopt;
  const auto is_same = [&](const fs::path& then, const fs::path& now) {
    return then == now || fs::equivalent(then, now, ignored);
  };
  if (is_same(given.shared, launch_.shared) && is_same(given.source, launch_.job.work.source)) return std::nullopt;
  // A host whose home has stayed can still leave its result there.
  if (is_same(given.shared, launch_.shared) && fs::is_symlink(launch_.folder / protocol::pid_name(0), ignored))
    return std::nullopt;
  for (int host = 0; host < launch_.job.where.total_hosts(); ++host) {
    if (!fs::exists(launch_.folder / protocol::result_name(host), ignored))
      return backend::failure_here(Cause::storage, kMovedHint, "it was started in " + given.source);
  }
  return std::nullopt;
}

void AttemptFiles::open_logs() {
  for (int host = 0; host < launch_.job.where.total_hosts(); ++host) {
    const fs::path log = launch_.folder / protocol::log_name(host);
    std::error_code ignored;
    const bool has_run = fs::is_symlink(launch_.folder / protocol::pid_name(host), ignored) ||
                         fs::exists(launch_.folder / protocol::result_name(host), ignored);
    const Fd& held =
        logs_.emplace_back(::open(log.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | (has_run ? 0 : O_CREAT), 0666));
    if (!held && errno == ENOENT && !found_on_opening_) found_on_opening_ = file_trouble(log.native() + " was deleted");
  }
}

std::optional<Failure> AttemptFiles::find_trouble(bool hosts_are_whole) const {
  if (found_on_opening_) return found_on_opening_;
  if (std::error_code ignored; was_deleted(folder_) || !fs::is_directory(launch_.folder, ignored))
    return file_trouble(launch_.folder.native() + " was deleted or moved away");
  if (access(launch_.folder.c_str(), R_OK | W_OK | X_OK) != 0)
    return file_trouble(launch_.folder.native() + " can no longer be written to");
  if (auto found = find_impostor(launch_.shared, fs::file_type::directory)) return found;
  if (auto found = find_impostor_of_a_host()) return found;
  for (int host = 0; hosts_are_whole && host < std::ssize(logs_); ++host) {
    const fs::path log = launch_.folder / protocol::log_name(host);
    if (std::error_code ignored; was_deleted(logs_[host]) || !fs::exists(log, ignored))
      return file_trouble(log.native() + " was deleted");
  }
  return std::nullopt;
}

Doubts AttemptFiles::doubt_missing_folders() const {
  // From elsewhere, a folder comes only if it has files.
  if (!launch_.job.where.target.can().runs_here) return {};
  Doubts doubts;
  const auto expect = [&](const fs::path& folder, const std::string& name) {
    if (std::error_code ignored; !fs::exists(folder, ignored))
      doubts.push_back(doubt_at(DoubtKind::unread_file, name, 0, "this folder was deleted, with any evidence in it"));
  };
  expect(launch_.shared, "../shared");
  for (int host = 0; host < launch_.job.where.total_hosts(); ++host)
    expect(launch_.folder / protocol::output_name(host), protocol::output_name(host));
  return doubts;
}

std::optional<Failure> AttemptFiles::find_impostor_of_a_host() const {
  for (int host = 0; host < launch_.job.where.total_hosts(); ++host) {
    for (const std::string& name : {protocol::log_name(host), protocol::result_name(host)}) {
      if (auto found = find_impostor(launch_.folder / name, fs::file_type::regular)) return found;
      if (access((launch_.folder / name).c_str(), R_OK) != 0 && errno == EACCES)
        return file_trouble((launch_.folder / name).native() + " can no longer be read");
    }
  }
  return std::nullopt;
}

}  // namespace shakedown::engine
