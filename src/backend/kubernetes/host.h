// One host of an attempt: its pod, the link to it, and the moment at which nothing more can come from it.
#pragma once

#include "backend/kubernetes/errand.h"
#include "backend/kubernetes/link.h"
#include "backend/kubernetes/trouble.h"

namespace shakedown::backend::kubernetes {

inline constexpr const char* kOutOfEarshot = "The pod runs, but it cannot be reached.";

// Whether a trouble has outlasted its patience.
class Patience {
 public:
  bool has_run_out(const std::optional<Trouble>& trouble, Time now);

 private:
  std::optional<Time> since_;
  Cause cause_ = Cause::none;
};

class Host {
 public:
  Host(Site& site, const Launch& launch, int number, Dial dial, Callback changed);

  // The first pod that is offered stays this host's: a later one is a restart, which is not ours.
  void offer(const Pod& pod);
  // Acts on all that is known now. `started` is the attempt's.
  void review(const Cluster& cluster, bool started);
  // Each is sent again after a break, until it has taken effect.
  void go(const std::string& coordinator);
  void signal(int number);
  void instruct(const std::string& line);

  const Pod* pod() const { return pod_; }
  Link* link() { return link_ ? &*link_ : nullptr; }
  bool is_at(protocol::Stage stage) const { return link_ && link_->stage() == stage; }
  bool is_in_contact() const { return link_ && link_->stage(); }
  // These two overlook a short break, as of hundreds of links through a gateway one is always down.
  bool has_reached(protocol::Stage stage) const { return link_ && link_->last_stage() == stage; }
  bool was_heard_lately() const;
  bool is_over() const { return over_ && !salvage_; }
  bool is_lost() const { return lost_; }
  // It will not end well, though its last words may still come.
  bool has_failed() const { return failed_; }
  // What became of it, unless it ended by itself and was collected.
  std::optional<Trouble> trouble() const;

 private:
  std::optional<Trouble> trouble_in_cluster(const Cluster& cluster, bool started) const;
  std::optional<Trouble> trouble_on_link(bool started) const;
  bool is_beyond_hope(const Cluster& cluster, bool started);
  void repeat_orders();
  void salvage_log();

  Site& site_;
  const Launch& launch_;
  int number_;
  Dial dial_;
  Callback changed_;
  const Pod* pod_ = nullptr;
  std::optional<Link> link_;
  std::string coordinator_;
  int go_sent_on_ = 0;  // the link's generation
  int signal_ = 0;
  int signal_sent_on_ = 0;
  std::string requests_;
  int requests_sent_on_ = 0;
  Patience patience_;
  std::optional<Trouble> trouble_;
  bool over_ = false;
  bool lost_ = false;
  bool failed_ = false;
  std::unique_ptr<Errand> salvage_;
};

// What of a container's log comes after the part that is known, of which `known_end` is the end.
std::string_view rest_of_log(std::string_view container_log, std::string_view known_end, size_t known_size);

}  // namespace shakedown::backend::kubernetes
