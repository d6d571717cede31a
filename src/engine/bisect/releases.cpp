#include "engine/bisect/releases.h"

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "evidence/log/discovery.h"
#include "evidence/table/dates.h"
#include "model/stack/version.h"
#include "stack/build/builder.h"

namespace shakedown::engine {
namespace {

std::string text_in(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
}

std::vector<ListedFile> files_in_json(const Json& page) {
  std::vector<ListedFile> files;
  for (const Json& file : page.contains("files") ? page["files"] : Json::array()) {
    if (file.contains("yanked") && (file["yanked"].is_string() || file["yanked"] == true)) continue;
    const auto uploaded = evidence::parse_written_date(text_in(file, "upload-time"), evidence::DateOrder::day_first);
    files.push_back({text_in(file, "filename"), uploaded.value_or(Time()).time_since_epoch().count() / 1000,
                     text_in(file, "requires-python")});
  }
  return files;
}

std::vector<ListedFile> files_in_html(std::string_view page) {
  std::vector<ListedFile> files;
  const std::string lowered = lower(page);
  for (size_t at = lowered.find("<a "); at != std::string::npos; at = lowered.find("<a ", at + 1)) {
    const std::string_view anchor = page.substr(at, lowered.find("</a", at) - at);
    const size_t href = lower(anchor).find("href=");
    if (href == std::string::npos || contains(anchor, "data-yanked")) continue;
    std::string_view url = anchor.substr(href + 5);
    url.remove_prefix(std::min(url.size(), url.find_first_not_of("\"'")));
    url = url.substr(0, url.find_first_of("\"'#?> "));
    files.push_back({url_decoded(url.substr(url.rfind('/') + 1))});
  }
  return files;
}

// Of NAME-VERSION-TAGS.whl or NAME-VERSION.tar.gz, if it is this package's.
std::string release_of(std::string_view file, const std::string& package) {
  const bool wheel = file.ends_with(".whl");
  if (!wheel && !file.ends_with(".tar.gz") && !file.ends_with(".zip")) return "";
  file.remove_suffix(file.ends_with(".tar.gz") ? 7 : 4);
  const size_t dash = wheel ? file.find('-') : file.rfind('-');
  if (dash == std::string_view::npos || normalize_name(file.substr(0, dash)) != package) return "";
  return std::string(split(file.substr(dash + 1), '-').front());
}

std::string tag_shape(const std::string& tag) {
  std::string shape;
  for (const char c : tag) {
    const bool digit = c >= '0' && c <= '9';
    if (!digit || !shape.ends_with('#')) shape += digit ? '#' : c;
  }
  return shape;
}

// Takes those strictly between the ends, in rising order.
std::vector<Waypoint> towards_bad(std::vector<Waypoint> between, bool rising, Waypoint bad) {
  if (!rising) std::ranges::reverse(between);
  between.push_back(std::move(bad));
  if (!rising || std::ranges::count(between, 0, &Waypoint::moment) > 0) {
    for (size_t i = 0; i < between.size(); ++i) between[i].moment = static_cast<int64_t>(i);
  }
  return between;
}

}  // namespace

std::vector<ListedFile> files_on_index_page(std::string_view page) {
  const Json json = Json::parse(page, nullptr, false);
  return json.is_object() ? files_in_json(json) : files_in_html(page);
}

std::vector<Waypoint> releases_between(const ReleaseRange& range, const std::vector<ListedFile>& files) {
  const auto good = Version::parse(range.good);
  const auto bad = Version::parse(range.bad);
  if (!good || !bad) return {{range.bad}};
  const bool pre = range.pre || good->is_prerelease() || bad->is_prerelease();
  const auto [low, high] = std::minmax(*good, *bad);
  std::map<Version, Waypoint> found;
  Waypoint last{range.bad};
  for (const ListedFile& file : files) {
    const std::string text = release_of(file.name, range.package);
    const auto version = Version::parse(text);
    if (version == bad) last.moment = file.uploaded;
    if (!version || *version <= low || *version >= high || (version->is_prerelease() && !pre)) continue;
    // "+cu124" is a variant that must stay; "+g1a2b3c" changes with every build.
    if (good->local == bad->local && version->local != bad->local) continue;
    const auto pythons = SpecifierSet::parse(file.requires_python);
    if (pythons && !range.python.empty() && !pythons->contains(range.python) &&
        !pythons->contains(range.python + ".99"))
      continue;
    found.try_emplace(*version, Waypoint{text, file.uploaded});
  }
  std::vector<Waypoint> between;
  between.reserve(found.size());
  for (auto& [version, waypoint] : found) between.push_back(std::move(waypoint));
  return towards_bad(std::move(between), *good < *bad, std::move(last));
}

std::vector<Waypoint> tags_between(const std::string& good, const std::string& bad,
                                   const std::vector<std::string>& tags) {
  const bool rising = evidence::natural_less(good, bad);
  std::vector<Waypoint> between;
  for (const std::string& tag : tags) {
    const bool inside =
        evidence::natural_less(rising ? good : bad, tag) && evidence::natural_less(tag, rising ? bad : good);
    if (inside && (tag_shape(tag) == tag_shape(good) || tag_shape(tag) == tag_shape(bad))) between.push_back({tag});
  }
  std::ranges::sort(between, evidence::natural_less, &Waypoint::value);
  return towards_bad(std::move(between), rising, {bad});
}

}  // namespace shakedown::engine
