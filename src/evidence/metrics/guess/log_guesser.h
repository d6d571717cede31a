// The generic reader of one log: it reads a loss from lines that are of no known format.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "evidence/events/log_timeline.h"
#include "evidence/log/discovery.h"
#include "evidence/metrics/guess/guesses.h"
#include "evidence/metrics/guess/numbering.h"

namespace shakedown::evidence::guess {

class LogGuesser {
 public:
  // The first three must outlive it.
  LogGuesser(Guesses& guesses, LogTimeline& timeline, const FoundFile& file, size_t order, bool is_evaluation)
      : guesses_(guesses), timeline_(timeline), file_(file), order_(order), is_evaluation_(is_evaluation) {}

  // For each line that holds the word "loss" or "epoch".
  void read(Line line);
  // Hands the rows so far to their recorders.
  void flush();

 private:
  // One process's lines of one shape.
  struct Strand {
    Curve* curve = nullptr;
    WriterId writer = 0;
    uint32_t file = 0;
    StepTrack* track = nullptr;
    Numbering numbering;
    std::optional<int64_t> step;
    LoggedNumber loss;
  };
  struct Process {
    std::optional<int64_t> epoch;
    std::map<std::string, Strand> strands;
  };

  void take(const Line& line, const LossLine& parsed);
  Process& process_of(const Prefix& prefix);
  Strand* strand_of(Process& process, const Line& line, const LossLine& parsed, const Loss& loss);
  void add_point(Strand& strand, const Line& line, const Counter& counter, std::optional<int64_t> epoch,
                 const Loss& loss);

  Guesses& guesses_;
  LogTimeline& timeline_;
  const FoundFile& file_;
  size_t order_;
  bool is_evaluation_;
  LossLineParser parser_;
  std::string key_;
  std::map<std::string, Process> processes_;
  std::map<Curve*, RowBatch> batches_;
};

}  // namespace shakedown::evidence::guess
