#include "backend/gcp/lookout.h"

#include <algorithm>
#include <map>

#include "backend/ownership.h"

namespace shakedown::backend::gcp {
namespace {

struct Survey {
  std::map<Place, Listing> listings;
  std::map<std::string, std::optional<Answer>> operations;
};

std::optional<Answer> ask_operation(Api& api, const Place& place, const std::string& path) {
  Answer answer = api.call({"GET", place.service(), path});
  if (answer.ok()) return read_operation(answer.body);
  // Operations are forgotten after a while; the list tells the rest.
  if (answer.outcome == CallResult::missing) return Answer();
  if (answer.outcome == CallResult::passing) return std::nullopt;
  return answer;
}

Survey survey(Api& api, const std::vector<Watch>& watches, const std::string& owner) {
  Survey found;
  for (const Watch& watch : watches) {
    if (!found.listings.contains(watch.place)) found.listings[watch.place] = list_holdings(api, watch.place, owner);
    const Listing& listing = found.listings[watch.place];
    if (watch.operation.empty() || !listing.answer.ok()) continue;
    // Once a queued resource is there, its own state says all.
    const bool settled = watch.place.tpu && listing.holdings.contains(watch.resource);
    found.operations[watch.operation] = settled ? Answer() : ask_operation(api, watch.place, watch.operation);
  }
  return found;
}

}  // namespace

Duration growing_pause(int failures) {
  return std::min<Duration>(Duration(125) * (1 << std::min(failures, 10)), std::chrono::seconds(30));
}

std::shared_ptr<Watch> Lookout::watch(Watch what) {
  auto watch = std::make_shared<Watch>(std::move(what));
  watches_.push_back(watch);
  hurry();
  return watch;
}

void Lookout::hurry() {
  hurried_ = context_.loop.now();
  schedule();
}

void Lookout::schedule() {
  if (looking_) return;
  const Time now = context_.loop.now();
  Duration gap = std::clamp<Duration>((now - hurried_) / 3, Duration(200), std::chrono::seconds(5));
  if (failures_ > 0) gap = std::max(gap, growing_pause(failures_));
  next_look_ = context_.loop.after(std::clamp<Duration>(last_look_ + gap - now, Duration(0), gap), [this] { look(); });
}

void Lookout::look() {
  std::erase_if(watches_, [](const auto& watch) { return watch.expired(); });
  if (watches_.empty()) return;
  std::vector<Watch> asked;
  asked.reserve(watches_.size());
  for (const auto& watch : watches_) asked.push_back(*watch.lock());
  looking_ = true;
  const auto ask = [this, asked = std::move(asked)] { return survey(api_, asked, owner_id(context_.home)); };
  offload_result(context_.loop, ask, [this, watches = watches_](Survey found) {
    for (const auto& weak : watches) {
      const std::shared_ptr<Watch> watch = weak.lock();
      if (!watch) continue;
      const Listing& listing = found.listings.at(watch->place);
      const auto held = listing.holdings.find(watch->resource);
      watch->on_sight({listing.answer, held == listing.holdings.end() ? nullptr : &held->second,
                       found.operations[watch->operation]});
    }
    const bool all_fine = std::ranges::all_of(found.listings, [](const auto& it) { return it.second.answer.ok(); });
    failures_ = all_fine ? 0 : failures_ + 1;
    looking_ = false;
    last_look_ = context_.loop.now();
    schedule();
  });
}

}  // namespace shakedown::backend::gcp
