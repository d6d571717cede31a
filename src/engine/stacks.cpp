#include "engine/stacks.h"

#include "base/error.h"

namespace shakedown::engine {

StackQueue::StackQueue(Services& services, RunListener& listener, bool update, Prepared prepared)
    : services_(services),
      listener_(listener),
      prepared_(std::move(prepared)),
      options_{services.home, services.cache, &cancelled_, update} {
  options_.progress = [this](const std::string& text) {
    services_.loop.post([this, text] { listener_.on_note(text); });
  };
}

const StackQueue::Entry& StackQueue::request(const JobSpec& job, size_t waiter) {
  const auto [place, fresh] = entries_.try_emplace(stack::preparation_key(job));
  Entry& entry = place->second;
  if (!entry.result) entry.waiting.push_back(waiter);
  if (fresh) {
    entry.first_job = job;
    queue_.push_back(&entry);
    start_more();
  }
  return entry;
}

void StackQueue::cancel() { cancelled_ = true; }

void StackQueue::start_more() {
  constexpr int kMostAtOnce = 4;
  for (; !queue_.empty() && building_ < kMostAtOnce && !cancelled_; queue_.pop_front()) {
    Entry& entry = *queue_.front();
    ++building_;
    const auto prepare = [this, &entry]() -> PreparedStack {
      try {
        return services_.prepare_stack(entry.first_job, options_);
      } catch (const InputError& error) {
        return {.failure = {
                    {.cause = Cause::build_failure, .hint = "The stack could not be built.", .text = error.what()}}};
      }
    };
    offload_result(services_.loop, prepare,
                   [this, &entry](PreparedStack result) { on_result(entry, std::move(result)); });
  }
}

void StackQueue::on_result(Entry& entry, PreparedStack result) {
  --building_;
  const bool infra = result.failure && blame_of(result.failure->cause) == Blame::infra;
  if (infra && !cancelled_ && entry.tries++ < entry.first_job.checks.retries) {
    queue_.push_back(&entry);
    return start_more();
  }
  for (const std::string& warning : result.warnings) listener_.on_note("warning: " + warning);
  entry.result = std::move(result);
  start_more();
  prepared_(entry);
}

}  // namespace shakedown::engine
