#include "evidence/metrics/series.h"

#include <cmath>

namespace shakedown::evidence {
namespace {

constexpr int kMostHalvings = 60;

}  // namespace

// By a hash rather than a stride, which could fall in with a rhythm of checkpoints or evaluations.
bool Series::keeps(int64_t step) const {
  if (halvings_ == 0 || step <= whole_until_) return true;
  return (static_cast<uint64_t>(step) * 0x9E3779B97F4A7C15U) >> (64 - halvings_) == 0;
}

void Series::leave_out(const Sample& sample) {
  ++left_out_;
  if (!lowest_ || sample.value < lowest_->value || std::isnan(sample.value)) lowest_ = sample;
  if (!highest_ || sample.value > highest_->value) highest_ = sample;
}

Series::Slot Series::find_slot(const Sample& sample) {
  const bool furthest = sample.step > furthest_step_;
  if (furthest) furthest_step_ = sample.step;
  if (!keeps(sample.step)) {
    if (furthest) leave_out(sample);
    return {};
  }
  if (chunks_.empty()) chunks_.emplace_back();
  if (furthest) {
    chunk_ = chunks_.size() - 1;
    index_ = chunks_.back().size();
  } else {
    seek(sample.step);
  }
  std::vector<Sample>& chunk = chunks_[chunk_];
  if (index_ < chunk.size() && chunk[index_].step == sample.step) return {&chunk[index_], false};
  return {insert(sample.step), true};
}

std::optional<double> Series::value_at(int64_t step) const {
  const auto chunk = std::ranges::lower_bound(chunks_, step, {}, [](const auto& one) { return one.back().step; });
  if (chunk == chunks_.end()) return std::nullopt;
  const auto sample = std::ranges::lower_bound(*chunk, step, {}, &Sample::step);
  return sample->step == step ? std::optional(sample->value) : std::nullopt;
}

void Series::seek(int64_t step) {
  const std::vector<Sample>& near = chunks_[chunk_];
  if (index_ < near.size() && near[index_].step == step) return;
  ++index_;
  if (index_ < near.size() && near[index_].step == step) return;
  const auto after = std::upper_bound(chunks_.begin() + 1, chunks_.end(), step,
                                      [](int64_t wanted, const auto& chunk) { return wanted < chunk.front().step; });
  chunk_ = after - chunks_.begin() - 1;
  index_ = std::ranges::lower_bound(chunks_[chunk_], step, {}, &Sample::step) - chunks_[chunk_].begin();
}

Sample* Series::insert(int64_t step) {
  if (chunks_[chunk_].size() == kChunkSamples) {
    // Parting it just here lets a writer that fills a gap go on appending.
    std::vector<Sample>& full = chunks_[chunk_];
    std::vector<Sample> rest(full.begin() + static_cast<ptrdiff_t>(index_), full.end());
    full.resize(index_);
    const bool at_end = rest.empty();
    if (at_end) rest.reserve(kChunkSamples);
    chunks_.insert(chunks_.begin() + static_cast<ptrdiff_t>(chunk_) + 1, std::move(rest));
    if (at_end) {
      ++chunk_;
      index_ = 0;
    }
  }
  ++size_;
  std::vector<Sample>& chunk = chunks_[chunk_];
  if (index_ == chunk.size()) return &chunk.emplace_back(step);
  return &*chunk.insert(chunk.begin() + static_cast<ptrdiff_t>(index_), {.step = step});
}

void Series::thin() {
  if (chunks_.empty() || halvings_ == kMostHalvings) return;
  // The first steps stay whole, for the warm-up and for where two runs part.
  if (halvings_++ == 0) whole_until_ = chunks_[0][std::min(chunks_[0].size() - 1, size_ / 4)].step;
  std::vector<std::vector<Sample>> kept;
  size_ = 0;
  drain([&](const Sample& sample) {
    if (!keeps(sample.step)) return leave_out(sample);
    if (size_++ % kChunkSamples == 0) kept.emplace_back().reserve(kChunkSamples);
    kept.back().push_back(sample);
  });
  chunks_ = std::move(kept);
  chunk_ = index_ = 0;
}

void PointBudget::thin(std::vector<Series*> all) {
  std::ranges::sort(all, std::greater(), &Series::size);
  for (Series* series : all) {
    if (held_ <= most_ / 4 * 3) return;
    held_ -= series->size();
    series->thin();
    held_ += series->size();
  }
  // What is left cannot be thinned, so trying again after each batch would only take time.
  most_ = std::max(most_, held_ / 3 * 4);
}

}  // namespace shakedown::evidence
