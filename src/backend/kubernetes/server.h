// A host that is one of Pathways' servers. It has no runner, so its log is the kubelet's, and its result is written
// here from what the cluster says of its container.
#pragma once

#include "backend/kubernetes/container_log.h"
#include "backend/kubernetes/host.h"

namespace shakedown::backend::kubernetes {

class Server {
 public:
  Server(Site& site, const RolePods& pods, int number, Callback changed);

  // One that may restart takes its pod's successor too.
  void offer(const Pod& pod);
  // Acts on all that is known now. `started` is the attempt's.
  void review(const Cluster& cluster, const Sighting& seen, bool started);
  // The job starts, and from here on a restart counts.
  void start();
  // The head is over, with this result if it left one.
  void dismiss(const std::optional<protocol::HostResult>& head);

  const Pod* pod() const { return pod_; }
  bool is_up() const;
  bool has_failed() const { return exit_ || trouble_; }
  // Its log is whole, and its result written if it gets one.
  bool is_over() const { return over_; }
  // What the cluster did to it, or what could not be collected.
  std::optional<Trouble> trouble() const;
  // Since the job started, unless they were too many.
  int allowed_restarts() const;

 private:
  const Container& container() const;
  int restarts() const { return earlier_restarts_ + container().restarts - restarts_at_start_; }
  std::optional<Trouble> trouble_of_pod(const Cluster& cluster) const;
  void watch_it_start(const Cluster& cluster);
  void watch_it_serve(const Cluster& cluster, const Sighting& seen);
  std::string exit_text() const;
  void conclude();

  Site& site_;
  const RolePods& pods_;
  int number_;
  ContainerLog log_;
  const Pod* pod_ = nullptr;
  std::string first_pod_;  // that it had when the job started; empty until then
  int restarts_at_start_ = 0;
  int earlier_restarts_ = 0;  // in earlier pods, each of which counts as one too
  Patience patience_;
  std::optional<Exit> last_own_exit_;  // not one that the deletion of its pod caused
  std::optional<Exit> exit_;           // that fails the job
  std::optional<Trouble> trouble_;
  std::string loss_;
  bool out_of_reach_ = false;
  bool dismissed_ = false;
  std::optional<protocol::HostResult> head_;
  bool over_ = false;
};

}  // namespace shakedown::backend::kubernetes
