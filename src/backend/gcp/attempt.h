// One attempt: machines are rented for each role, the job runs on them as on ssh hosts, and they are deleted.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/gcp/rental.h"
#include "backend/ssh/attempt.h"

namespace shakedown::backend::gcp {

// What is rented as one: the job, or each of its roles, each with a resource's name of its own.
std::vector<Launch> launches_to_rent(const Launch& launch);

class Attempt final : private Observer {
 public:
  Attempt(const Cloud& cloud, const Launch& launch);

  // Goes on from wherever an earlier process got to.
  void begin(Observer& observer);
  void stop(Stop how);
  void instruct(int host, const std::string& line) { job_->instruct(host, line); }
  void release(Released done);
  const ssh::Link& first_link() const { return *rentals_.front().links().at(0); }

 private:
  Rental::Events events_for(const Launch& rented);
  void run_once_all_are_up();
  void on_lost(int host, Failure why);
  // Before the job has its machines.
  void end(Failure failure);
  void release_when_idle();

  // Of the job on the machines.
  void on_handle(const std::string&) override {}
  void on_waiting(const std::string& why) override { observer_->on_waiting(why); }
  void on_started(const std::vector<std::string>& machines) override;
  void on_host_failed() override;
  void on_contact(bool in_contact) override;
  void on_ended(const Ending& ending) override;

  Loop& loop() const { return cloud_.context.loop; }
  fs::path keys() const;

  Cloud cloud_;
  const Launch& launch_;
  Observer* observer_ = nullptr;
  std::vector<Progress> progress_;  // the attempt's handle
  std::deque<Rental> rentals_;
  bool making_keys_ = false;
  bool ended_ = false;
  std::optional<Failure> loss_;
  Pending timer_;
  std::unique_ptr<ssh::Attempt> job_;
  Released released_;
};

}  // namespace shakedown::backend::gcp
