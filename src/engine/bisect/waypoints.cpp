#include "engine/bisect/waypoints.h"

#include <fmt/core.h>

#include <thread>

#include "base/git.h"
#include "base/http_client.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "engine/bisect/checkout.h"
#include "model/credentials.h"
#include "stack/build/builder.h"
#include "stack/image/reference.h"

namespace shakedown::engine {
namespace {

constexpr std::chrono::minutes kLongestListing(10);

std::string last_words_of(const ProgramResult& result) {
  const std::vector<std::string_view> lines = split_lines(trim(result.err));
  return lines.empty() ? fmt::format("status {}", result.status) : without_credentials(lines.back());
}

// Along the first parents, so that a merged branch counts as one step, as it did for the nightly runs.
Waypoints commits_between(const fs::path& repository, const std::string& good, const std::string& bad, bool bare) {
  const std::string range = std::string(committed_part(good)) + ".." + std::string(committed_part(bad));
  std::vector<std::string> arguments = {
      "log", "--first-parent", "--reverse", "--no-show-signature", "--format=%H %ct %s", range, "--"};
  if (bare) arguments.insert(arguments.begin(), "--git-dir=.");
  const ProgramResult log = run_program(git_in(repository, std::move(arguments)));
  if (!log.ok()) return {{{bad}}, "git could not list the commits: " + last_words_of(log)};
  Waypoints found;
  for (const std::string_view line : split_lines(log.out)) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() < 3) continue;
    found.list.push_back({std::string(words[0]), parse_int(words[1]).value_or(0),
                          std::string(line.substr(words[0].size() + words[1].size() + 2))});
  }
  if (found.list.empty() || found.list.back().value != bad)
    found.list.push_back({bad, 0, bad == committed_part(bad) ? "" : "uncommitted edits"});
  return found;
}

bool is_on_the_web(std::string_view place) { return place.starts_with("http://") || place.starts_with("https://"); }

// Fills in ${VARIABLES}, which is how a lock keeps credentials.
std::string url_to_send(const Differences& differences, const std::string& url) {
  const stack::PrepareOptions options{differences.home(), cache_folder()};
  stack::Builder builder(differences.bad().spec.work.stack.name, differences.bad().spec.work.source, options);
  for (const std::string& line : differences.bad().spec.work.stack.indexes) builder.learn_credentials(line);
  for (const std::string& line : differences.bad().spec.work.stack.pip) builder.learn_credentials(line);
  return builder.with_credentials(url);
}

const stack::LockedPackage& package_behind(const Differences& differences, const Lever& lever) {
  return *std::ranges::find(differences.bad_lock()->packages, lever.change.name, &stack::LockedPackage::name);
}

Waypoints source_commits(const Differences& differences, const Lever& lever, const fs::path& scratch) {
  const std::string& url = package_behind(differences, lever).origin.git;
  const fs::path folder = fs::path(differences.bad().spec.work.source) / url;
  if (std::error_code ignored; fs::is_directory(folder, ignored))
    return commits_between(folder, *lever.change.before, *lever.change.after, !fs::exists(folder / ".git", ignored));
  const TempFolder clone(scratch);
  Program program = git_in(clone.path(), {"clone", "--quiet", "--bare", "--filter=tree:0", "--", url, "."});
  if (const std::string full = url_to_send(differences, url); full != url) {
    program.env.insert(
        {{"GIT_CONFIG_COUNT", "1"}, {"GIT_CONFIG_KEY_0", "url." + full + ".insteadOf"}, {"GIT_CONFIG_VALUE_0", url}});
  }
  const ProgramResult cloned = run_program(program, {.timeout = kLongestListing});
  if (!cloned.ok()) return {{{*lever.change.after}}, "git could not fetch the commits: " + last_words_of(cloned)};
  return commits_between(clone.path(), *lever.change.before, *lever.change.after, true);
}

class ReleaseFinder {
 public:
  ReleaseFinder(const Differences& differences, const Lever& lever)
      : differences_(differences), change_(lever.change) {}

  Waypoints find() {
    const stack::Lock& lock = *differences_.bad_lock();
    for (const std::string& place : lock.indexes.find_links) read(place, false);
    for (const std::string& place : lock.indexes.extra) read(place, true);
    // uv takes a package from the first index that has it.
    const bool settled = !files_.empty() && lock.indexes.find_links.empty() && lock.indexes.strategy.empty();
    if (!lock.indexes.no_index && !settled) read(lock.indexes.main.empty() ? default_index() : lock.indexes.main, true);
    return {releases_between(
                {change_.name, *change_.before, *change_.after, lock.python, differences_.bad().spec.work.stack.pre},
                files_),
            problem_};
  }

 private:
  static std::string default_index() {
    for (const char* name : {"UV_DEFAULT_INDEX", "UV_INDEX_URL"}) {
      if (const auto url = get_env(name); url && !url->empty()) return *url;
    }
    return "https://pypi.org/simple";
  }

  void read(const std::string& place, bool has_a_page_a_package) {
    if (is_on_the_web(place))
      return read_page(
          has_a_page_a_package ? place.substr(0, place.find_last_not_of('/') + 1) + "/" + change_.name + "/" : place);
    const fs::path folder = fs::path(differences_.bad().spec.work.source) /
                            (place.starts_with("file://") ? url_decoded(place.substr(7)) : place);
    for (const fs::path& each : {folder, folder / change_.name}) {
      std::error_code ignored;
      for (const auto& entry : fs::directory_iterator(each, ignored)) {
        const std::string name = entry.path().filename();
        if (name == "index.html")
          std::ranges::move(files_on_index_page(read_file(entry.path())), std::back_inserter(files_));
        if (name != "index.html") files_.push_back({name});
      }
    }
  }

  void read_page(const std::string& url) {
    constexpr int kTries = 3;
    const HttpCall call{.url = url_to_send(differences_, url),
                        .headers = {"Accept: application/vnd.pypi.simple.v1+json, text/html;q=0.1"},
                        .timeout = std::chrono::minutes(2),
                        .is_download = true};
    HttpReply page = call_http(call);
    for (int tries = 1; tries < kTries && (page.status == 0 || page.status == 429 || page.status >= 500); ++tries) {
      std::this_thread::sleep_for(std::chrono::seconds(tries));
      page = call_http(call);
    }
    if (page.ok()) {
      std::ranges::move(files_on_index_page(page.body), std::back_inserter(files_));
    } else if (page.status != 404) {
      problem_ = without_credentials(fmt::format("curl could not read {} ({})", url,
                                                 page.status == 0 ? page.error : fmt::format("HTTP {}", page.status)));
    }
  }

  const Differences& differences_;
  const Change& change_;
  std::vector<ListedFile> files_;
  std::string problem_;
};

std::string tag_of(const std::string& image) {
  const std::string named = image.substr(0, image.find('@'));
  const size_t repository = stack::image_repository(image).size();
  return named.size() > repository ? named.substr(repository + 1) : "";
}

Waypoints image_tags(const Change& change) {
  const std::string repository = stack::image_repository(*change.after);
  if (repository != stack::image_repository(*change.before) || tag_of(*change.before) == tag_of(*change.after))
    return {{{*change.after}}};
  const std::string qualified = stack::qualified_image(repository);
  // They differ in which settings they read, so one may reach a registry that the other does not.
  ProgramResult listed = run_program({{"skopeo", "list-tags", "docker://" + qualified}}, {.timeout = kLongestListing});
  if (!listed.ok() && find_program("podman")) {
    listed = run_program({{"podman", "search", "--list-tags", "--limit", "100000", "--format", "json", qualified}},
                         {.timeout = kLongestListing});
  }
  Json listing = Json::parse(listed.out, nullptr, false);
  if (listing.is_array() && !listing.empty()) listing = Json(listing[0]);
  if (!listed.ok() || !listing.contains("Tags") || !listing["Tags"].is_array())
    return {{{*change.after}}, "skopeo or podman could not list the tags: " + last_words_of(listed)};
  Waypoints found{
      tags_between(tag_of(*change.before), tag_of(*change.after), listing["Tags"].get<std::vector<std::string>>())};
  for (Waypoint& waypoint : found.list) waypoint.value = repository + ":" + waypoint.value;
  found.list.back().value = *change.after;
  return found;
}

}  // namespace

Waypoints find_waypoints(const Differences& differences, const Lever& lever, const fs::path& scratch) {
  const Change& change = lever.change;
  if (!change.before || !change.after) return {{Waypoint()}};
  try {
    if (lever.kind == Lever::Kind::suite_commit)
      return commits_between(differences.bad().spec.work.source, *change.before, *change.after, false);
    if (lever.kind == Lever::Kind::source) return source_commits(differences, lever, scratch);
    if (lever.kind == Lever::Kind::image) return image_tags(change);
    if (lever.kind == Lever::Kind::package && package_behind(differences, lever).origin.empty())
      return ReleaseFinder(differences, lever).find();
  } catch (const std::runtime_error& error) {
    return {{{*change.after}}, error.what()};
  }
  return {{{*change.after}}};
}

}  // namespace shakedown::engine
