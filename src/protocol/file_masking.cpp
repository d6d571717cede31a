#include "protocol/file_masking.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>
#include <string_view>
#include <utility>

#include "protocol/posix.h"

namespace shakedown::protocol {
namespace {

constexpr size_t kMaskedPiece = 1 << 17;
constexpr size_t kTellingStart = 4096;

bool is_mostly_printable(std::string_view bytes) {
  const auto is_control = [](unsigned char byte) {
    return byte != 0 && byte < ' ' && (byte < '\a' || byte > '\r') && byte != '\x1b';
  };
  return static_cast<size_t>(std::ranges::count_if(bytes, is_control)) * 25 <= bytes.size();
}

bool starts_as_utf16(std::string_view start) {
  std::array<size_t, 2> zeros{};
  for (size_t i = 0; i < start.size(); ++i) zeros[i % 2] += start[i] == '\0';
  const auto [few, many] = std::ranges::minmax(zeros);
  return few == 0 && many * 20 >= start.size() * 9 && is_mostly_printable(start);
}

bool is_named_as_text(std::string_view path) {
  constexpr std::array kEndings = {".log", ".out", ".err", ".txt", ".json", ".jsonl", ".xml", "stdout", "stderr"};
  return std::ranges::any_of(kEndings, [&](const char* ending) { return path.ends_with(ending); });
}

// None for a binary file. Rotation and crashes leave zeros in logs, but elsewhere they mean a format with offsets.
std::optional<Masker> masker_for(int file, const std::string& path, const Masker& masker) {
  const std::string start = read_at(file, 0, kTellingStart);
  if (start.find('\0') == std::string::npos)
    return is_mostly_printable(start) || is_named_as_text(path) ? std::optional(masker) : std::nullopt;
  if (starts_as_utf16(start)) return masker.for_utf16();
  const bool packed = start.starts_with("\x1F\x8B") || start.starts_with("\x28\xB5\x2F\xFD");
  const bool wide = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  // As a copy of /proc/PID/environ is.
  std::string fields = start;
  std::ranges::replace(fields, '\0', '\n');
  const bool is_list =
      start.find(std::string_view("\0\0", 2)) == std::string::npos && start.find('=') != std::string::npos &&
      std::ranges::all_of(fields, [](unsigned char c) { return c >= ' ' || c == '\n' || c == '\t' || c == '\x1b'; });
  return (is_named_as_text(path) || is_list) && !packed && !wide ? std::optional(masker) : std::nullopt;
}

// Hands over the masked content, with how far it has read. Returns whether all of it was read and taken.
template <typename Take>
bool pass_masked(int file, int64_t size, Masker& masker, const Take& take) {
  for (int64_t done = 0; done < size;) {
    const std::string piece = read_at(file, done, std::min<size_t>(kMaskedPiece, size - done));
    done += std::ssize(piece);
    if (piece.empty() || !take(masker.feed(piece), done)) return false;
  }
  return take(masker.finish(), size);
}

bool mask_in_a_copy(int file, const std::string& path, const struct stat& status, Masker masker) {
  // Filling the disk even for a moment would fail others' writes.
  struct statvfs disk{};
  if (fstatvfs(file, &disk) == 0 && disk.f_blocks > 0 && std::cmp_less(disk.f_bavail * disk.f_frsize, status.st_size))
    return false;
  std::string draft = path.substr(0, path.rfind('/')) + "/.masked-XXXXXX";
  const int out = mkostemp(draft.data(), O_CLOEXEC);
  if (out < 0) return false;
  fchmod(out, status.st_mode & 0777);
  const bool whole = pass_masked(file, status.st_size, masker,
                                 [out](std::string_view bytes, int64_t) { return write_bytes(out, bytes); });
  if (close(out) == 0 && whole && rename(draft.c_str(), path.c_str()) == 0) return true;
  unlink(draft.c_str());
  return false;
}

// Needs no room, since the file shrinks. A file with other names may be someone else's too.
bool mask_in_place(int file, const std::string& path, const struct stat& status, Masker masker) {
  if (status.st_nlink > 1) return false;
  fchmod(file, status.st_mode | S_IWUSR);
  const int out = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
  fchmod(file, status.st_mode);
  if (out < 0) return false;
  int64_t written = 0;
  const auto overwrite = [&](std::string_view bytes, int64_t read) {
    written += std::ssize(bytes);
    return (written <= read || read == status.st_size) && write_bytes(out, bytes);
  };
  const bool whole = pass_masked(file, status.st_size, masker, overwrite) && ftruncate(out, written) == 0;
  return close(out) == 0 && whole;
}

bool mask_open_file(int file, const std::string& path, const Masker& secrets, const MaskOtherFile& mask_other) {
  const std::optional<Masker> masker = masker_for(file, path, secrets);
  if (!masker) return !mask_other || mask_other(path);
  struct stat status{};
  fstat(file, &status);
  Masker search = *masker;
  pass_masked(file, status.st_size, search, [&](std::string_view, int64_t) { return !search.found_any(); });
  return !search.found_any() || mask_in_a_copy(file, path, status, *masker) ||
         mask_in_place(file, path, status, *masker);
}

void mask_below(const std::string& path, const std::string& name, const Masker& masker, const MaskOtherFile& mask_other,
                std::vector<std::string>& deleted) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))) return;
  const mode_t needed = S_ISDIR(status.st_mode) ? S_IRWXU : S_IRUSR;
  if ((status.st_mode & needed) != needed) chmod(path.c_str(), status.st_mode | needed);
  if (S_ISDIR(status.st_mode)) {
    for (const std::string& leaf : list_folder(path)) {
      mask_below(std::string(path).append("/").append(leaf), std::string(name).append("/").append(leaf), masker,
                 mask_other, deleted);
    }
  } else if (const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW); file >= 0) {
    if (!mask_open_file(file, path, masker, mask_other)) {
      unlink(path.c_str());
      deleted.push_back(name.substr(name.find('/') + 1));
    }
    close(file);
  }
  if ((status.st_mode & needed) != needed) chmod(path.c_str(), status.st_mode);
}

}  // namespace

std::vector<std::string> mask_folder(const std::string& folder, const Masker& masker, const MaskOtherFile& mask_other) {
  std::vector<std::string> deleted;
  if (!masker.empty()) mask_below(folder, "", masker, mask_other, deleted);
  return deleted;
}

int64_t size_when_masked(const std::string& path, int64_t size, const Masker& masker) {
  const int file = masker.empty() ? -1 : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return size;
  int64_t masked = size;
  if (std::optional<Masker> fitting = masker_for(file, path, masker)) {
    masked = 0;
    pass_masked(file, size, *fitting, [&](std::string_view bytes, int64_t) {
      masked += std::ssize(bytes);
      return true;
    });
  }
  close(file);
  return masked;
}

}  // namespace shakedown::protocol
