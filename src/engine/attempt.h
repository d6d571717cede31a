// Sees one attempt through at its back end: watches its progress, enforces its time limits, and has it judged.
#pragma once

#include <functional>

#include "backend/backend.h"
#include "engine/attempt_files.h"
#include "engine/disruption/interrupter.h"
#include "engine/reader.h"
#include "engine/unwatched.h"
#include "model/records.h"

namespace shakedown::engine {

class Attempt final : private backend::Observer {
 public:
  struct Events {
    Callback changed;  // the record has changed, and must be stored before this returns
    std::function<void(const JobProgress&)> progressed;
    std::function<void(const std::string& why)> waits;  // empty once it no longer does
    std::function<void(JudgedAttempt)> judged;
  };

  // `record` is already stored, and stays where it is until the attempt is released.
  Attempt(Loop& loop, backend::Backend& backend, backend::Launch launch, AttemptRecord& record,
          Interruptions& interruptions, GitState git, std::optional<TemplateDigest> baseline, Events events);

  void submit();
  void attach();
  void cancel();
  // Whether cancel() came before the attempt had ended or failed by itself.
  bool was_cancelled() const { return cancelled_; }
  void release(backend::Released done);

 private:
  void on_handle(const std::string& handle) override;
  void on_waiting(const std::string& why) override;
  void on_started(const std::vector<std::string>& machines) override;
  void on_host_failed() override;
  void on_contact(bool in_contact) override;
  void on_ended(const backend::Ending& ending) override;

  bool open_files();
  void give_up(Failure trouble);
  void stop_waiting();
  void limit_queueing();
  void schedule_look();
  void after_look(const Activity& activity);
  bool shows_progress(const Activity& activity) const;
  void stop_for(Cause cause, std::string hint, std::string text);
  void judge_when_idle();
  void report(JobProgress::Phase phase);

  Loop& loop_;
  backend::Backend& backend_;
  const backend::Launch launch_;
  AttemptRecord& record_;
  GitState git_;
  Events events_;
  AttemptReader reader_;
  AttemptFiles files_;
  Interruptions& interruptions_;  // the job's
  Interrupter interrupter_;

  std::optional<Unwatched> unwatched_;  // if it was attached to
  Activity activity_;
  Time last_progress_;
  bool reading_ = false;
  bool in_contact_ = true;
  bool stopping_ = false;  // or about to, after a host's failure
  bool host_failed_ = false;
  bool wants_stacks_ = false;  // that host gave up waiting, so another is stuck
  bool cancelled_ = false;
  std::optional<Failure> trouble_;  // with its files, which stands whatever they show
  std::optional<backend::Ending> ending_;
  std::string waits_for_;
  Pending next_word_on_waiting_;
  Pending next_look_;
  Pending limit_;  // of the queueing, of the running, or of the last words
};

}  // namespace shakedown::engine
