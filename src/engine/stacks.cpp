#include "engine/stacks.h"

#include <algorithm>
#include <iterator>
#include <memory>

#include "base/error.h"
#include "model/roles.h"

namespace shakedown::engine {
namespace {

std::string key_of_stacks(const JobSpec& job) {
  if (job.roles.empty()) return stack::preparation_key(job);
  std::string key = stack::preparation_key(role_job(job, leading_role(job)));
  for (size_t role = 0; role < job.roles.size(); ++role)
    key.append(" ").append(job.roles[role].stack ? stack::preparation_key(role_job(job, role)) : "");
  return key;
}

PreparedStack prepare_stacks(const Services& services, const JobSpec& job, const stack::PrepareOptions& options) {
  const auto prepare = [&](const JobSpec& spec) { return services.prepare_stack(spec, options); };
  if (job.roles.empty()) return prepare(job);
  PreparedStack all = prepare(role_job(job, leading_role(job)));
  all.roles.resize(job.roles.size());
  for (size_t role = 0; role < job.roles.size() && !all.failure; ++role) {
    if (!job.roles[role].stack) continue;
    const PreparedStack& own = all.roles[role] = prepare(role_job(job, role));
    all.failure = own.failure;
    std::ranges::copy(own.warnings, std::back_inserter(all.warnings));
  }
  return all;
}

}  // namespace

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
  const auto [place, fresh] = entries_.try_emplace(key_of_stacks(job));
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
    // Until its jobs have made their own, these keep other builds from pushing its stacks out of the cache.
    stack::PrepareOptions options = options_;
    options.marks = std::make_shared<std::vector<Fd>>();
    const auto prepare = [this, &entry, options]() -> PreparedStack {
      try {
        return prepare_stacks(services_, entry.first_job, options);
      } catch (const InputError& error) {
        return {.failure = {
                    {.cause = Cause::build_failure, .hint = "The stack could not be built.", .text = error.what()}}};
      }
    };
    offload_result(services_.loop, prepare, [this, &entry, marks = options.marks](PreparedStack result) {
      on_result(entry, std::move(result));
      marks->clear();
    });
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
