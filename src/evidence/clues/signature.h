// One entry of data/signatures: how to recognise a line, and what the line means. docs/signatures.md has the keys.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enums.h"
#include "base/yaml.h"
#include "evidence/clues/frames.h"
#include "evidence/clues/pattern.h"
#include "model/failure.h"

namespace shakedown::evidence {

struct Signature {
  enum class Role {
    // What a line says about a failure.
    cause,    // names it
    vague,    // shows it, and gives way to a line that names the cause
    suspect,  // is no failure, but may explain one
    peer,     // this host lost touch with another
    stopped,  // this host was told to stop
    ending,   // an exit status or a signal, with no reason
    // Other lines.
    harmless,
    handled,   // harmless, as is the traceback that follows
    survived,  // harmless, as is the traceback just before
    progress,
    plan,
    finished,
    claimed,  // the program's own word that it is done
    versions,
    recovery,
    identity,
  };

  std::string id;
  Role role = Role::cause;
  Cause cause = Cause::unknown;
  std::optional<Cause> at_start;  // with `midway`: the cause before the first step
  std::string hint;
  std::string example;

  std::vector<std::string> texts;  // the line holds one of these, in any case
  LazyPattern pattern;
  LazyPattern unless;
  LazyPattern ignoring;  // over the parts of the line that `pattern` is not to see
  LazyPattern frames;    // over the traceback's frames, one a line, innermost last
  LazyPattern source;    // over the line that the innermost frame was running
  LazyPattern explains;  // over another line, for which this one then stands
  LazyPattern within;    // over the innermost frame of an exception, for which this line then stands
  std::vector<Cause> clears;
  std::optional<int> status;  // the exit status that the line means, where it gives no number

  bool exception = false;  // applies to a Python exception's line alone
  bool lasting = false;    // fails the job whatever its exit status
  bool quiet = false;      // counts even when logged as information or as a warning
  bool elsewhere = false;  // is about another host than the one that prints it
  bool midway = false;     // names its cause only once the job has logged a step
  bool lists = false;      // the lines after it are the tasks that it is about
  bool wraps = false;      // a library's report of another exception, which follows
  bool mutual = false;     // names its cause only if every host says so
  bool goes_on = false;    // a job may well go on after it, as a shell does after a failed command
  bool whole_job = false;  // is the scheduler's record of how the whole job ended

  bool is_about_failure() const { return role <= Role::ending; }
  // `line` is known to hold one of `texts`. `traceback` is null unless the line is an exception.
  std::optional<ClueCaptures> match(std::string_view line, const Frames* traceback) const;
};

constexpr auto words_of(Signature::Role) {
  return enum_words("cause", "vague", "suspect", "peer", "stopped", "ending", "harmless", "handled", "survived",
                    "progress", "plan", "finished", "claimed", "versions", "recovery", "identity");
}

// Checks everything but the patterns, which stay uncompiled.
Signature parse_signature(const yaml::Node& node);
// Compiles the patterns of what parse_signature made of `node`, and fills in `texts` from `pattern` if there are none.
void compile_signature(Signature& signature, const yaml::Node& node);

}  // namespace shakedown::evidence
