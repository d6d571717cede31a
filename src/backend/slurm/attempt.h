// One attempt on Slurm. It learns most from its own folder, and asks the controller only what the folder cannot say.
#pragma once

#include <memory>
#include <set>

#include "backend/backend.h"
#include "backend/slurm/controller.h"
#include "backend/slurm/ending.h"

namespace shakedown::backend::slurm {

class Attempt : public std::enable_shared_from_this<Attempt> {
 public:
  // `hurry` asks for the next list of jobs soon.
  Attempt(const Context& context, const Launch& launch, Observer& observer, Callback hurry);

  void submit();
  void attach();
  void stop(Stop how);
  // All hosts read one file, and a line names the one that it is for.
  void instruct(int /*host*/, const std::string& line) { request(line); }

  // Whether a list of jobs that is asked for now will say anything about this attempt.
  bool awaits_list() const { return stage_ == Stage::unsure || stage_ == Stage::submitted; }
  // Returns the ids that are to be cancelled.
  std::vector<std::string> on_list(const JobsByName& jobs, const Places& places);
  void on_no_list();

 private:
  enum class Stage { submitting, unsure, submitted, over, ended };
  struct Sight {
    std::vector<std::string> nodes;
    std::map<int, bool> results;  // those not seen before, and whether each is good
  };

  void schedule_look();
  void on_sight(const Sight& sight);
  void tell_of_wait(const std::string& why);
  void request(const std::string& line);
  void job_is_over(const std::string& state);
  void conclude();
  void end(std::optional<Failure> failure);

  const Context& context_;
  const Launch& launch_;
  Observer& observer_;
  Callback hurry_;
  Stage stage_ = Stage::unsure;
  Aftermath aftermath_;
  std::set<int> finished_;
  bool any_bad_ = false;
  Time since_;  // of the last change of stage, or the start
  Time last_sign_of_life_;
  std::optional<Time> stop_asked_;
  bool looking_ = false;
  int looks_since_over_ = -1;
  Pending next_look_;
};

}  // namespace shakedown::backend::slurm
