#include "judge/recovery.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "base/text.h"
#include "judge/diff/training.h"

namespace shakedown::judge {
namespace {

using CheckpointEvents = std::vector<const CheckpointEvent*>;

Curve losses_of_life(const Measurements& life) { return curve_named(life.metrics, "loss"); }

// Of a step that was taken twice, the later.
Curve losses_over(std::span<const Measurements> lives) {
  std::map<int64_t, double> by_step;
  for (const Measurements& life : lives) {
    for (const Point& point : losses_of_life(life)) by_step[point.step] = point.value;
  }
  Curve curve;
  curve.reserve(by_step.size());
  for (const auto& [step, value] : by_step) curve.push_back({step, value});
  return curve;
}

// The largest change from one logged step to the next, over the few before `end`.
double recent_change(const Curve& losses, size_t end) {
  constexpr size_t kRecentSteps = 8;
  double largest = 0;
  for (size_t i = std::max(end, kRecentSteps + 1) - kRecentSteps; i < end; ++i) {
    largest = std::max(largest, std::abs(losses[i].value - losses[i - 1].value));
  }
  return largest;
}

std::string fault_in_losses(const Curve& before, const Curve& after) {
  constexpr double kRounding = 1e-3;
  constexpr double kMostChanges = 2;
  if (before.empty()) return "It had logged no loss before, so nothing shows that it carried on. Interrupt it later.";
  if (after.empty()) return "It logged no loss afterwards, so nothing shows that it carried on.";
  const Point first = after.front();
  if (first.step <= before.front().step)
    return fmt::format("It started over from step {} instead of from a checkpoint.", first.step);
  const int64_t stride = after.size() > 1    ? after[1].step - first.step
                         : before.size() > 1 ? before.back().step - before[before.size() - 2].step
                                             : 1;
  // A checkpoint may be written just before the step's line would have been.
  if (first.step > before.back().step + 2 * stride) {
    return fmt::format("It was interrupted at step {}, but went on from step {}.", before.back().step, first.step);
  }
  // The same step where that was logged, or else the last before it.
  const auto end = static_cast<size_t>(std::ranges::upper_bound(before, first.step, {}, &Point::step) - before.begin());
  const double expected = before[end - 1].value;
  const double limit = kMostChanges * recent_change(before, std::min(before.size(), std::max<size_t>(end, 2))) +
                       kRounding * std::abs(expected);
  if (std::abs(first.value - expected) <= limit) return "";
  return fmt::format(
      "It went on from step {}, but the loss jumped from {} to {}, so the checkpoint was not restored whole.",
      first.step, format_number(expected), format_number(first.value));
}

CheckpointEvents saves_in(std::span<const Measurements> lives) {
  CheckpointEvents saves;
  for (const Measurements& life : lives) {
    for (const CheckpointEvent& event : life.checkpoints) {
      if (event.kind == CheckpointEvent::Kind::save && event.step) saves.push_back(&event);
    }
  }
  return saves;
}

// Each host's latest before its first step, since a job may also load initial weights from elsewhere.
CheckpointEvents restores_in(const Measurements& life) {
  std::map<std::optional<int>, const CheckpointEvent*> by_host;
  for (const CheckpointEvent& event : life.checkpoints) {
    if (event.kind != CheckpointEvent::Kind::restore || !event.step || event.step_before) continue;
    const CheckpointEvent*& latest = by_host[event.host];
    if (latest == nullptr || event.step > latest->step) latest = &event;
  }
  CheckpointEvents restores;
  restores.reserve(by_host.size());
  for (const auto& [host, event] : by_host) restores.push_back(event);
  return restores;
}

// The last save may not have been whole, so the one before it will do. A host is held to its own saves, since its peers
// may outlive it; and to those in the folder that it restored from, since a RAM disk and a bucket have their own
// periods.
const CheckpointEvent* oldest_fresh_save(CheckpointEvents saves, std::optional<int> host, std::string_view directory) {
  const auto narrow = [&saves](const auto& fits) {
    if (std::ranges::any_of(saves, fits))
      std::erase_if(saves, [&](const CheckpointEvent* save) { return !fits(save); });
  };
  narrow([&](const CheckpointEvent* save) { return save->host == host; });
  narrow([&](const CheckpointEvent* save) { return !directory.empty() && save->directory == directory; });
  std::map<int64_t, const CheckpointEvent*> by_step;
  for (const CheckpointEvent* save : saves) by_step[*save->step] = save;
  if (by_step.empty()) return nullptr;
  return std::prev(by_step.end(), by_step.size() > 1 ? 2 : 1)->second;
}

void check_restores(const CheckpointEvents& saves, const CheckpointEvents& restores, Comeback& found) {
  for (const CheckpointEvent* restore : restores) {
    const CheckpointEvent* fresh = oldest_fresh_save(saves, restore->host, restore->directory);
    if (fresh != nullptr && restore->step < fresh->step) {
      found.fault = fmt::format("It restored step {}, which is not one of its last two saves: it had saved step {}.",
                                *restore->step, *fresh->step);
      found.evidence = {restore->citation, fresh->citation};
      return;
    }
    // Some frameworks number a checkpoint by the steps that are done, and so one ahead of the last step's line.
    if (found.resumed_step && *found.resumed_step + 1 < *restore->step) {
      found.fault = fmt::format("It restored step {}, but went on from step {}.", *restore->step, *found.resumed_step);
      found.evidence.push_back(restore->citation);
      return;
    }
  }
}

// For a job that tells of its saves, and not of its restores.
void check_first_step(const CheckpointEvents& saves, Comeback& found) {
  std::map<std::optional<int>, CheckpointEvents> by_host;
  for (const CheckpointEvent* save : saves) by_host[save->host].push_back(save);
  const CheckpointEvent* oldest = nullptr;
  for (const auto& [host, own] : by_host) {
    const CheckpointEvent* fresh = oldest_fresh_save(own, host, "");
    if (oldest == nullptr || fresh->step < oldest->step) oldest = fresh;
  }
  if (oldest == nullptr || !found.resumed_step || *found.resumed_step + 1 >= *oldest->step) return;
  found.fault = fmt::format("It went on from step {}, which is before its last two saves: it had saved step {}.",
                            *found.resumed_step, *oldest->step);
  found.evidence.push_back(oldest->citation);
}

}  // namespace

Comeback judge_recovery(std::span<const Measurements> lives, size_t next) {
  // A life may be cut short before its first step, on purpose or not.
  const auto first_with = [&](const auto& part) {
    const auto later = lives.subspan(next);
    return next +
           static_cast<size_t>(std::ranges::find_if(later, [&](const auto& life) { return !part(life).empty(); }) -
                               later.begin());
  };
  const bool logs_a_loss = !losses_over(lives).empty();
  const size_t index = logs_a_loss ? first_with(losses_of_life) : first_with(restores_in);
  const Measurements nothing;
  const Measurements& life = index < lives.size() ? lives[index] : nothing;
  const Curve after = losses_of_life(life);
  const CheckpointEvents saves = saves_in(lives.first(index));
  const CheckpointEvents restores = restores_in(life);

  Comeback found{.seen = logs_a_loss || !restores.empty()};
  if (!after.empty()) found.resumed_step = after.front().step;
  for (const CheckpointEvent* restore : restores)
    found.restored_step = std::min(found.restored_step.value_or(*restore->step), *restore->step);
  if (life.first_step) found.evidence = {life.first_step->citation};
  if (logs_a_loss) found.fault = fault_in_losses(losses_over(lives.first(index)), after);
  if (found.fault.empty()) restores.empty() ? check_first_step(saves, found) : check_restores(saves, restores, found);
  return found;
}

}  // namespace shakedown::judge
