#include "report/run/publications.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/json.h"
#include "base/json_parts.h"
#include "base/text.h"

namespace shakedown::report {
namespace {

std::string publication_text(const Publication& publication) {
  std::string platforms = join(publication.platforms, ", ");
  if (!publication.untested.empty()) platforms += "; not tested on " + join(publication.untested, ", ");
  const std::string moved =
      publication.moved.empty()
          ? "No tag moved"
          : fmt::format("Moved {} to {} ({})", join(publication.moved, ", "), publication.digest, platforms);
  switch (publication.state) {
    case PublicationState::waiting:
      return "Its tags wait for the run's end.";
    case PublicationState::published:
      return moved + ".";
    case PublicationState::held:
      return fmt::format("{}, as {}.", moved, publication.reason);
    case PublicationState::overtaken:
      return fmt::format("{}; {}.", moved, publication.reason);
    case PublicationState::failed:
      break;
  }
  return fmt::format("Publishing failed: {}. {}; `shakedown run --resume` tries again.", publication.reason, moved);
}

std::string publication_line(const Publication& publication) {
  constexpr size_t kLongest = 4000;
  return printable_line(fmt::format("Stack {}: {}", publication.stack, publication_text(publication)), kLongest);
}

}  // namespace

std::vector<std::string> publication_lines(const RunRecord& run) {
  std::vector<std::string> lines(run.options.publications.size());
  std::ranges::transform(run.options.publications, lines.begin(), publication_line);
  return lines;
}

Json publications_json(const RunRecord& run) {
  Json all = Json::array();
  for (const Publication& publication : run.options.publications) {
    all.push_back({{"stack", publication.stack},
                   {"state", name_of(publication.state)},
                   {"reason", or_null(publication.reason)},
                   {"tags", publication.tags},
                   {"moved", publication.moved},
                   {"digest", or_null(publication.digest)},
                   {"platforms", publication.platforms},
                   {"untested", publication.untested},
                   {"text", publication_line(publication)}});
  }
  return all;
}

}  // namespace shakedown::report
