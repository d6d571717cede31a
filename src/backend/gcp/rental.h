// The machines of one attempt, or of one of its roles: asked for zone by zone, kept, watched, and deleted.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend/gcp/disposal.h"
#include "backend/gcp/lease.h"

namespace shakedown::backend::gcp {

// Each change is stored before it is acted on.
struct Progress {
  std::string zone;                  // empty: nothing has been asked for
  int64_t asked_ms = 0;              // when the present request was first made
  std::vector<std::string> answers;  // of the zones that were left
  std::string operation;             // a creation that may still run
  std::vector<Vm> vms;               // one for each host, once all are up
};

class Rental {
 public:
  struct Events {
    Callback changed;  // the progress has, and must be stored before this returns
    std::function<void(const std::string& why)> waits;
    Callback is_up;
    std::function<void(Failure)> failed;                     // it will never be up
    std::function<void(int host, const Failure& why)> lost;  // a machine that was up; `host` counts within the rental
  };

  // `keys` is the folder of the attempt's ssh key.
  Rental(const Cloud& cloud, JobSpec job, std::string resource, fs::path keys, Progress& progress, Events events);

  // Goes on from wherever an earlier process got to.
  void begin(const std::string& owner, const std::string& public_key);
  // One for each host; none until all are up.
  const ssh::Links& links() const { return links_; }
  void renew() { lease_->renew(); }
  // Stops asking and watching. Returns warnings for the job's record.
  std::vector<std::string> give_up();
  // With what each zone has answered.
  Failure no_room(std::string hint) const;
  void release(Released done);

 private:
  void ask();
  // The request has lapsed, or may be about to: deletes what it made, and makes a new one.
  void ask_again();
  bool has_lapsed() const;
  void create();
  void on_created(const Answer& answer);
  void while_waiting(const Sight& sight);
  void leave_zone(const std::string& answer);
  void wait_for(std::string what);
  void hold();
  void while_held(const Sight& sight);
  // The hosts that are gone, once that is certain.
  std::map<int, Failure> lost_hosts(const Sight& sight);
  void end(Failure failure);
  void release_when_idle();
  // Of what it has in the present zone.
  void dispose(const std::vector<std::string>& known, Callback then);

  Watch watch_for(void (Rental::*on_sight)(const Sight&));
  Loop& loop() const { return cloud_.context.loop; }
  // Empty after the last.
  std::string next_zone() const;

  Cloud cloud_;
  const JobSpec job_;
  const std::string resource_;
  const fs::path keys_;
  Progress& progress_;
  Events events_;
  Order order_;
  std::string waiting_for_;  // the latest that is known in this zone
  Time in_zone_since_;
  Time unsure_until_;  // whether anything was created
  int lapses_ = 0;
  int failures_ = 0;
  int absences_ = 0;
  bool busy_ = false;  // with a call or a disposal, which release() must wait for
  bool ended_ = false;
  Pending timer_;
  std::shared_ptr<Watch> watch_;
  std::unique_ptr<Disposal> disposal_;
  ssh::Links links_;
  std::unique_ptr<Lease> lease_;
  std::vector<std::string> left_behind_;  // a sentence for each zone
  Released released_;
};

}  // namespace shakedown::backend::gcp
