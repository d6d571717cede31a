// Tells whether one host's files hold one training or several.
#pragma once

#include <boost/container/flat_map.hpp>

#include "evidence/metrics/tracks.h"

namespace shakedown::evidence {

class FilePlacer {
 public:
  // Decides which training a writer begins with, from its `first` row and those after it in the block. The host's files
  // before it have been read to the end.
  void place(Tracks& tracks, const RowBlock& block, const Row& first);

 private:
  // A file's first values, by step and metric, and the training that they are of.
  struct Opening {
    boost::container::flat_map<std::pair<int64_t, MetricId>, double> values;
    uint32_t training = 0;
  };
  // One process's files of one kind.
  struct Shelf {
    std::vector<Opening> openings;
    WriterId latest = 0;
    uint32_t latest_training = 0;  // that it began with
    uint32_t trainings = 0;
    int64_t interval = 0;
  };

  static bool contradicts(const Opening& ours, const Opening& theirs, const MetricTable& metrics, bool one_host);

  std::map<std::tuple<size_t, std::optional<int>, std::optional<int>, std::string>, Shelf> shelves_;
};

}  // namespace shakedown::evidence
