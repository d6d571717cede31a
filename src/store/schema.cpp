#include "store/schema.h"

#include <sys/vfs.h>

#include <algorithm>
#include <array>

#include "base/embedded.h"
#include "base/error.h"

namespace shakedown::store {
namespace {

// WAL needs memory shared between all users of the file, which several machines cannot have.
bool on_network_file_system(const fs::path& file) {
  // NFS, Lustre, GPFS, Ceph, SMB, SMB2, CIFS, FUSE, BeeGFS, WekaFS, PanFS, 9P, AFS
  constexpr auto kTypes =
      std::to_array<uint32_t>({0x6969, 0x0BD00BD0, 0x47504653, 0x00C36400, 0x517B, 0xFE534D42, 0xFF534D42, 0x65735546,
                               0x19830326, 0x18031977, 0xAAD7AAEA, 0x01021997, 0x5346414F});
  struct statfs system{};
  return statfs(file.parent_path().c_str(), &system) == 0 &&
         std::ranges::count(kTypes, static_cast<uint32_t>(system.f_type)) > 0;
}

size_t checked_version(Database& database, size_t known) {
  const size_t version = database.query("PRAGMA user_version").first<size_t>().value_or(0);
  if (version > known) {
    reject(
        "{} is from a newer Shakedown (store version {}; this one knows up to {}); upgrade Shakedown, or use another "
        "--home",
        database.file().native(), version, known);
  }
  return version;
}

}  // namespace

std::vector<std::string> migrations() {
  std::vector<std::string> steps;
  for (const EmbeddedFile& file : data_files("store/")) steps.emplace_back(file.bytes);
  return steps;
}

void migrate(Database& database, std::span<const std::string> steps) {
  const size_t found = checked_version(database, steps.size());
  const std::string mode = on_network_file_system(database.file()) ? "delete" : "wal";
  // With WAL, NORMAL survives a kill and stays whole after a power cut, with no sync for each commit.
  database.execute_script(
      fmt::format("PRAGMA foreign_keys = ON; PRAGMA synchronous = {}", mode == "wal" ? "NORMAL" : "FULL"));
  if (database.query("PRAGMA journal_mode").first<std::string>() != mode) {
    // SQLite does not wait for others when it changes the mode.
    const Fd lock = lock_file(database.file().parent_path() / "store.lock");
    database.execute_script("PRAGMA journal_mode = " + mode);
  }
  if (found == steps.size()) return;
  database.transaction([&] {
    for (const std::string& step : steps.subspan(checked_version(database, steps.size())))
      database.execute_script(step);
    database.execute_script(fmt::format("PRAGMA user_version = {}", steps.size()));
  });
}

}  // namespace shakedown::store
