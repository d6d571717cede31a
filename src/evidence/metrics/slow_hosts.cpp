#include "evidence/metrics/slow_hosts.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/escape.h"
#include "base/sort.h"
#include "evidence/metrics/aggregate.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kLeastSharedSteps = 3;
constexpr double kSlowRatio = 1.1;
// Three steps in four must be slower by this much, so that a few stalls or a noisy clock name nobody.
constexpr double kSteadyRatio = 1.05;
// Logs round to milliseconds.
constexpr double kLeastLag = 0.0015;

// The times that the peers took for one step.
class StepPaces {
 public:
  void add(double seconds) { all_.push_back(seconds); }
  bool is_shared() const { return all_.size() > 1; }

  // Puts in their sorted places the three from which `median_without` picks.
  void order_middle() {
    if (!is_shared()) return;
    const auto low = all_.begin() + (std::ssize(all_) - 2) / 2;
    std::ranges::nth_element(all_, low);
    std::partial_sort(low + 1, low + std::min<ptrdiff_t>(3, all_.end() - low), all_.end());
  }

  double median_without(double own) const {
    const auto other = [&](size_t index) { return all_[index + (all_[index] >= own)]; };
    const size_t count = all_.size() - 1;
    return (other((count - 1) / 2) + other(count / 2)) / 2;
  }

 private:
  std::vector<double> all_;
};

using PacesByStep = std::map<int64_t, StepPaces>;

// In the order of their steps, with the later of two for one step.
std::vector<Point> paces_after_warmup(const Writer& writer, int warmup) {
  std::vector<Point> paces = writer.paces.points();
  std::erase_if(paces, [&](const Point& pace) { return pace.step - *writer.cursor.first() < warmup; });
  if (!std::ranges::is_sorted(paces, {}, &Point::step)) sort_by(paces, [](const Point& pace) { return pace.step; });
  const auto same_step = [](const Point& left, const Point& right) { return left.step == right.step; };
  paces.erase(paces.begin(), std::unique(paces.rbegin(), paces.rend(), same_step).base());
  return paces;
}

// Peers mostly log the same steps, so each is looked for right after the last.
template <class Visit>
void walk_steps(const Writer& writer, int warmup, PacesByStep& steps, Visit visit) {
  auto next = steps.begin();
  for (const auto& [step, seconds] : paces_after_warmup(writer, warmup)) {
    if (next == steps.end() || next->first != step) next = steps.try_emplace(next, step);
    visit((next++)->second, seconds);
  }
}

struct SlowWriter {
  const Writer* writer;
  double ratio;
};

// One a host, slowest first.
std::vector<SlowWriter> find_slow_writers(const std::deque<Writer>& writers, int warmup) {
  std::map<std::pair<RowSource, uint32_t>, PacesByStep> trainings;
  const auto steps_of = [&](const Writer& writer) -> PacesByStep& {
    return trainings[{writer.info.source, writer.cursor.training()}];
  };
  std::set<std::tuple<std::optional<int>, std::string_view, size_t>> seen;
  std::vector<const Writer*> peers;
  for (const Writer& writer : writers) {
    const WriterInfo& info = writer.info;
    // Files that name no host may be other runs.
    if (writer.paces.points().empty() || (!info.host && info.label.empty())) continue;
    if (!seen.emplace(info.host, info.label, static_cast<size_t>(info.source)).second) continue;
    peers.push_back(&writer);
    walk_steps(writer, warmup, steps_of(writer), [](StepPaces& paces, double seconds) { paces.add(seconds); });
  }
  for (auto& [training, steps] : trainings) {
    for (auto& [step, paces] : steps) paces.order_middle();
  }

  std::vector<SlowWriter> slow;
  std::vector<double> ratios;
  for (const Writer* writer : peers) {
    ratios.clear();
    walk_steps(*writer, warmup, steps_of(*writer), [&](const StepPaces& paces, double seconds) {
      if (!paces.is_shared()) return;
      const double usual = paces.median_without(seconds);
      ratios.push_back(seconds > usual && seconds - usual < kLeastLag ? 1 : seconds / usual);
    });
    if (ratios.size() < kLeastSharedSteps || quantile_in_place(ratios, 0.25) < kSteadyRatio) continue;
    if (const double ratio = quantile_in_place(ratios, 0.5); ratio >= kSlowRatio) slow.push_back({writer, ratio});
  }
  std::ranges::sort(slow, [](const SlowWriter& left, const SlowWriter& right) {
    return std::tie(right.ratio, left.writer->info.host) < std::tie(left.ratio, right.writer->info.host);
  });
  std::set<std::pair<std::optional<int>, std::string_view>> named;
  std::erase_if(slow, [&](const SlowWriter& one) {
    const WriterInfo& info = one.writer->info;
    return !named.emplace(info.host, info.host ? std::string_view() : info.label).second;
  });
  return slow;
}

}  // namespace

void add_slow_hosts(const Tracks& tracks, int warmup, Measurements& result) {
  for (const auto& [writer, ratio] : find_slow_writers(tracks.writers, warmup)) {
    const WriterInfo& info = writer->info;
    const std::string name = info.host ? fmt::format("host {}", *info.host) : printable_line(info.label);
    result.slow_hosts.push_back({info.host, name, ratio, tracks.cite(writer->last_row)});
    if (result.slow_hosts.size() > 8) continue;
    result.warnings.push_back(fmt::format("{} is slower than its peers: its steps take {:.0f}% longer ({})", name,
                                          100 * (ratio - 1), result.slow_hosts.back().citation.file));
  }
}

}  // namespace shakedown::evidence
