#include "backend/gcp/disposal.h"

#include <fmt/core.h>

#include "base/parallel.h"

namespace shakedown::backend::gcp {
namespace {

// A queued resource cannot be deleted while it is being provisioned, which can take this long.
constexpr Duration kDisposalPatience = std::chrono::minutes(20);
// A deletion that was accepted can still fail.
constexpr Duration kDeleteAgainAfter = std::chrono::minutes(3);

}  // namespace

Disposal::Disposal(const Cloud& cloud, Watch what, const std::vector<std::string>& known, Released done)
    : cloud_(cloud), what_(std::move(what)), done_(std::move(done)), since_(cloud.context.loop.now()) {
  what_.on_sight = [this](const Sight& sight) { on_sight(sight); };
  if (known.empty()) {
    start_watching();
  } else {
    send(known);
  }
}

void Disposal::start_watching() {
  if (!watch_) watch_ = cloud_.lookout.watch(what_);
}

void Disposal::on_sight(const Sight& sight) {
  if (sending_) return;
  const Time now = cloud_.context.loop.now();
  if (!sight.listed.ok()) trouble_ = sight.listed.message;
  if (sight.listed.ok() && sight.holding == nullptr && watch_->operation.empty())
    return std::exchange(done_, nullptr)("");
  if (now - since_ > kDisposalPatience || (!sight.listed.ok() && sight.listed.outcome != CallResult::passing))
    return give_up();
  if (sight.operation) watch_->operation.clear();
  if (!sight.listed.ok() || sight.holding == nullptr) return;
  std::vector<std::string> parts = parts_of(what_.place, what_.resource, *sight.holding);
  std::erase_if(parts, [&](const std::string& part) { return now - accepted_[part] < kDeleteAgainAfter; });
  if (!parts.empty()) send(parts);
}

void Disposal::send(const std::vector<std::string>& parts) {
  sending_ = true;
  const auto call = [this, parts] {
    std::vector<Answer> answers(parts.size());
    parallel_for(parts.size(), [&](size_t i) { answers[i] = cloud_.api.call(delete_request(what_.place, parts[i])); });
    return answers;
  };
  offload_result(cloud_.context.loop, call, [this, parts](const std::vector<Answer>& answers) {
    sending_ = false;
    for (size_t i = 0; i < parts.size(); ++i) {
      if (answers[i].ok()) {
        accepted_[parts[i]] = cloud_.context.loop.now();
        cloud_.lookout.hurry();
      } else {
        trouble_ = answers[i].message;
      }
      if (answers[i].outcome == CallResult::denied) return give_up();
    }
    start_watching();
  });
}

void Disposal::give_up() {
  watch_.reset();
  make_folders(abandoned_mark(cloud_.context.home, what_.place, what_.resource));
  std::exchange(done_, nullptr)(fmt::format("{} in {} of project {} could not be deleted: {}; run `shakedown gc`",
                                            what_.resource, what_.place.zone, what_.place.project, trouble_));
}

fs::path abandoned_mark(const fs::path& home, const Place& place, const std::string& resource) {
  return home / "gcp/abandoned" / place.zone / resource;
}

}  // namespace shakedown::backend::gcp
