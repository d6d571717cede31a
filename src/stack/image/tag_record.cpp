#include "stack/image/tag_record.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <vector>

#include "base/git.h"
#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"

namespace shakedown::stack {
namespace {

constexpr std::string_view kTagAnnotation = "shakedown.tag.";
constexpr size_t kMostRecordedTags = 200;

bool is_ancestor(const fs::path& folder, const std::string& older, const std::string& newer) {
  return run_program(git_in(folder, {"merge-base", "--is-ancestor", older, newer})).ok();
}

}  // namespace

TagMover mover_at(const fs::path& folder, const std::string& commit, Time started) {
  if (commit.empty()) return {started};
  const ProgramResult shown = run_program(git_in(folder, {"log", "-1", "--no-show-signature", "--format=%ct", commit}));
  return {started, commit, parse_int(trim(shown.out)).value_or(0)};
}

bool is_later(const TagMover& other, const TagMover& own, const fs::path& folder) {
  if (!other.commit.empty() && !own.commit.empty() && other.commit != own.commit) {
    if (is_ancestor(folder, own.commit, other.commit)) return true;
    if (is_ancestor(folder, other.commit, own.commit)) return false;
    // A shallow or an old clone knows only its own.
    if (other.committed != 0 && own.committed != 0 && other.committed != own.committed)
      return other.committed > own.committed;
  }
  return other.started > own.started;
}

TagRecord read_tag_record(const Json& index) {
  static const RE2 kEntry(R"((\d{1,15}) (\d{1,15}) ?([0-9a-f]*))");
  TagRecord record;
  const Json annotations = index.value("annotations", Json::object());
  for (const auto& [key, value] : annotations.items()) {
    int64_t started = 0;
    TagMover mover;
    if (!key.starts_with(kTagAnnotation) || !value.is_string() ||
        !RE2::FullMatch(value.get<std::string>(), kEntry, &started, &mover.committed, &mover.commit))
      continue;
    mover.started = Time(Duration(started));
    record[key.substr(kTagAnnotation.size())] = std::move(mover);
  }
  return record;
}

Json tag_record_annotations(const TagRecord& record) {
  std::vector<std::pair<std::string, TagMover>> entries(record.begin(), record.end());
  sort_by(entries, [](const auto& entry) { return -entry.second.started.time_since_epoch().count(); });
  entries.resize(std::min(entries.size(), kMostRecordedTags));
  Json annotations = Json::object();
  for (const auto& [tag, mover] : entries) {
    annotations[std::string(kTagAnnotation) + tag] =
        fmt::format("{} {} {}", mover.started.time_since_epoch().count(), mover.committed, mover.commit);
  }
  return annotations;
}

}  // namespace shakedown::stack
