// What a launcher and the agent in a pod say to each other, over one stream that may break and be opened again.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shakedown::protocol {

enum class Say : char {
  // Both ways. A file is `file` (name: its path; data: "MODE MODIFIED_MS") and then any number of `bytes`.
  ping = '.',
  file = 'f',
  bytes = 'b',
  // To the agent. Relative paths are below its folder.
  hello = 'h',  // data: how much of the log the launcher has
  folder = 'd',
  link = 'k',            // data: what it points to
  secret = 's',          // a variable for the job
  build_variable = 'v',  // a variable for the stack's build alone
  include = 'i',         // name: a file of frames, which count as sent
  sealed = 'x',          // data: frames under the pad of kPadVariable
  prepare = 'p',         // all has been sent; data: the script that builds the stack, if any
  go = 'g',              // name: the host's number; data: the coordinator
  signal = 'n',          // data: its number, for the runner
  request = 'r',         // data: the runner's file of requests
  list = 'l',            // name: a folder
  fetch = 'e',           // name: a file; data: how much of it the launcher has, and then no `file` comes
  collected = 'c',       // the pod may end whenever it is told to
  // To the launcher.
  stage = 'S',  // name: one letter, a Stage
  log = 'L',
  entry = 'E',    // name: a file below the folder that is listed; data: "SIZE MODIFIED_MS"
  alias = 'K',    // name: a link to a folder that has been listed; data: the name that it had there
  answered = 'A'  // ends the answer to `list` or `fetch`; data: what went wrong, if anything
};

enum class Stage : char {
  empty = '0',
  preparing = '1',
  unwritable = 'w',  // with the reason
  unbuilt = 'u',     // with the build's output
  ready = '2',
  running = '3',
  ended = '4'  // after all of the log, with the result; with none if the runner was killed
};

struct Frame {
  Say kind = Say::ping;
  std::string name;
  std::string data;
};

// A pod's own status when no launcher came to start its job.
inline constexpr int kAbandonedStatus = 75;
// And when it cannot use the place through which it was to be reached.
inline constexpr int kCutOffStatus = 76;
inline constexpr size_t kBytesInFrame = size_t{256} << 10;

std::string frame(Say kind, std::string_view name = "", std::string_view data = "");

// Takes a stream that may be cut anywhere.
class FrameReader {
 public:
  void feed(std::string_view bytes);
  std::optional<Frame> next();
  // The stream holds something other than frames, and nothing more will be read from it.
  bool damaged() const { return damaged_; }
  // All that was fed has been returned.
  bool is_between_frames() const { return !damaged_ && taken_ == held_.size(); }

 private:
  std::string held_;
  size_t taken_ = 0;
  bool damaged_ = false;
};

}  // namespace shakedown::protocol
