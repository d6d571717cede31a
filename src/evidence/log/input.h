// A file's content in pieces, with gzip, zstd and UTF-16 undone.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/files.h"

namespace shakedown::evidence {

class InputStage;

// Never throws on account of the file: it ends early, and problem() says why.
class Input {
 public:
  // "-" is standard input. The file's first `start` bytes are left out.
  explicit Input(const fs::path& path, int64_t start = 0);
  ~Input();

  // The first piece, which holds at least 4 KB if the content does. Call it before next().
  std::string_view head();
  // Valid until the next call; empty at the end.
  std::string_view next();
  // Whether the content is the file's own bytes.
  bool is_verbatim() const { return is_verbatim_; }
  // Empty, or words to follow the file's name: "is cut off after 1200 compressed bytes".
  const std::string& problem() const { return problem_; }

 private:
  std::string problem_;
  std::unique_ptr<InputStage> stage_;
  bool is_verbatim_ = false;
};

// Whether the start of some content is anything but text.
bool looks_binary(std::string_view head);

}  // namespace shakedown::evidence
