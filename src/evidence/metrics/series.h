// One metric's points in one training, gathered from any number of writers in any order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace shakedown::evidence {

using WriterId = uint32_t;

struct Sample {
  int64_t step = 0;
  double value = 0;
  WriterId writer = 0;
  uint32_t restarts = 0;  // of that writer, before it wrote this
};

// Holds one sample a step, in the order of the steps.
class Series {
 public:
  // The place for this step, and whether it is new, with only its step set; none if the step is thinned out.
  struct Slot {
    Sample* sample = nullptr;
    bool fresh = false;
  };
  Slot slot_for(const Sample& sample) {
    if (sample.step <= furthest_step_ || halvings_ > 0 || chunks_.empty() || chunks_.back().size() == kChunkSamples)
      return find_slot(sample);
    furthest_step_ = sample.step;
    ++size_;
    return {&chunks_.back().emplace_back(sample.step), true};
  }
  std::optional<double> value_at(int64_t step) const;

  // Halves the samples, but for the first, and takes only that share of later ones. Every series picks the same steps.
  void thin();
  size_t size() const { return size_; }
  // The samples that were thinned out, and the extremes among them.
  int64_t left_out() const { return left_out_; }
  const std::optional<Sample>& lowest_left_out() const { return lowest_; }
  const std::optional<Sample>& highest_left_out() const { return highest_; }

  // Empties it as it goes, so that the points are never in memory twice.
  template <typename Visit>
  void drain(Visit visit) {
    for (std::vector<Sample>& chunk : chunks_) {
      for (const Sample& sample : chunk) visit(sample);
      chunk = std::vector<Sample>();
    }
    chunks_.clear();
  }

 private:
  static constexpr size_t kChunkSamples = 512;

  Slot find_slot(const Sample& sample);
  bool keeps(int64_t step) const;
  void leave_out(const Sample& sample);
  void seek(int64_t step);
  Sample* insert(int64_t step);

  // Short sorted runs, so that a step can go in anywhere cheaply. None is empty.
  std::vector<std::vector<Sample>> chunks_;
  size_t chunk_ = 0;  // with index_, where the last step went: the next is nearly always there or one further
  size_t index_ = 0;
  size_t size_ = 0;
  int64_t furthest_step_ = INT64_MIN;
  int halvings_ = 0;
  int64_t whole_until_ = 0;
  int64_t left_out_ = 0;
  std::optional<Sample> lowest_;
  std::optional<Sample> highest_;
};

// Bounds the number of samples in all of a job's series together.
class PointBudget {
 public:
  void count(size_t fresh) { held_ += fresh; }
  void allow(size_t more) { most_ = std::min(most_ + more, kMostEver); }
  bool is_exceeded() const { return held_ > most_; }
  // The largest first, until there is room again.
  void thin(std::vector<Series*> all);

 private:
  static constexpr size_t kMostEver = 32'000'000;

  size_t held_ = 0;
  size_t most_ = 1'500'000;
};

}  // namespace shakedown::evidence
