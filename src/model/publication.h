// The tags that a run is to move to one stack's image, and what came of that.
#pragma once

#include <string>
#include <vector>

#include "base/enums.h"
#include "base/json_fwd.h"

namespace shakedown {

enum class PublicationState {
  waiting,    // for the run's jobs
  published,  // all tags have moved
  held,       // by a job that did not pass or did not run
  overtaken,  // a later run has moved a tag already
  failed,     // the tags were due to move, and could not
};
constexpr auto words_of(PublicationState) { return enum_words("waiting", "published", "held", "overtaken", "failed"); }

struct Publication {
  std::string stack;
  std::vector<std::string> tags;       // each with its repository
  std::vector<std::string> platforms;  // of the index; none: those of the jobs
  std::vector<std::string> untested;   // those of them that no job runs on
  // By their places among the run's jobs: those on the stack that must pass, and the others on it.
  std::vector<size_t> required;
  std::vector<size_t> others;

  PublicationState state = PublicationState::waiting;
  std::string reason;
  std::string digest;
  std::vector<std::string> moved;  // the tags that have it
};

void to_json(Json& json, const Publication& value);
void from_json(const Json& json, Publication& value);

}  // namespace shakedown
