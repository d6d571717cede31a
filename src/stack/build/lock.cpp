#include "stack/build/lock.h"

#include "base/error.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"

namespace shakedown::stack {

SHAKEDOWN_JSON(Origin, path, git, ref, commit, subdirectory, patches, digest)
SHAKEDOWN_JSON(LockedPackage, name, version, index, url, hashes, origin)
SHAKEDOWN_JSON(Indexes, extra, main, find_links, no_index, strategy)
SHAKEDOWN_JSON(Lock, python, platform, base, image, inputs, indexes, conda, provided, packages, servers, arguments)

namespace {

constexpr int kLockFormat = 1;
constexpr size_t kLockIdDigits = 16;

// Keeps locks short, and their ids the same when a later release adds a field.
void drop_defaults(Json& json) {
  if (!json.is_structured()) return;
  for (Json& item : json) drop_defaults(item);
  if (!json.is_object()) return;
  for (auto item = json.begin(); item != json.end();) {
    const bool unset =
        item->empty() || (item->is_string() && item->get_ref<const std::string&>().empty()) || *item == false;
    item = unset ? json.erase(item) : std::next(item);
  }
}

Json lock_json(const Lock& lock, Json json = {{"format", kLockFormat}}) {
  json.update(Json(lock));
  drop_defaults(json);
  return json;
}

fs::path stored_lock(const fs::path& home, const std::string& id) { return home / "stacks/locks" / (id + ".json"); }

}  // namespace

Packages packages_of(const Lock& lock) {
  Packages packages;
  for (const LockedPackage& package : lock.packages) packages[package.name] = package.version;
  // An image's `setup` comes after its packages, and may replace one.
  for (const auto& [name, version] : lock.provided) packages[name] = version;
  return packages;
}

std::string lock_id(const Lock& lock) { return sha256_hex(dump_json(lock_json(lock))).substr(0, kLockIdDigits); }

std::string save_lock(const fs::path& home, const Lock& lock) {
  std::string id = lock_id(lock);
  const fs::path file = stored_lock(home, id);
  const std::string text = dump_json(lock_json(lock), 1) + "\n";
  if (read_file_if_exists(file) != text) {
    make_folders(file.parent_path());
    write_file(file, text);
  }
  return id;
}

std::optional<Lock> find_lock(const fs::path& home, const std::string& id) {
  if (id.size() != kLockIdDigits || id.find_first_not_of("0123456789abcdef") != std::string::npos) return std::nullopt;
  const fs::path file = stored_lock(home, id);
  const auto text = read_file_if_exists(file);
  return text ? std::optional(parse_resolution(*text, file).lock) : std::nullopt;
}

Lock require_lock(const fs::path& home, const std::string& id) {
  if (auto lock = find_lock(home, id)) return std::move(*lock);
  throw SystemError(fmt::format("the lock {} is no longer in {}", id, home.native()));
}

std::string lock_file_text(const std::vector<Resolution>& resolutions) {
  Json locks = Json::array();
  for (const auto& [definition, time, lock] : resolutions) {
    locks.push_back(lock_json(lock, {{"definition", definition}, {"resolved", format_time(time)}}));
  }
  return dump_json({{"format", kLockFormat}, {"locks", locks}}, 1) + "\n";
}

std::vector<Resolution> parse_lock_file(std::string_view text, const fs::path& file) {
  const auto damaged = [&](std::string_view how) {
    reject("{} is not a lock ({}); restore it, or write it afresh with `shakedown stack build --update`", file.native(),
           how);
  };
  std::vector<Resolution> resolutions;
  try {
    const Json json = Json::parse(text);
    if (json.at("format").get<int>() > kLockFormat) {
      reject("{} was written by a newer Shakedown; upgrade this one", file.native());
    }
    for (const Json& entry : json.value("locks", Json::array({json}))) {
      resolutions.push_back(
          {entry.value("definition", ""), parse_time(entry.value("resolved", "")).value_or(Time()), entry.get<Lock>()});
    }
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    damaged(printable_line(what.substr(what.find(' ') + 1), 120));
  }
  if (resolutions.empty()) damaged("it is empty");
  for (const Resolution& resolution : resolutions) {
    if (resolution.lock.platform.empty()) damaged("it names no platform");
    for (const LockedPackage& package : resolution.lock.packages) {
      if (package.name.empty() || package.version.empty()) damaged("a package has no name or no version");
    }
  }
  return resolutions;
}

Resolution parse_resolution(std::string_view text, const fs::path& file) { return parse_lock_file(text, file).front(); }

}  // namespace shakedown::stack
