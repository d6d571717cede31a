// What is known of a cluster, from four watches however many jobs there are: pods, workloads, events and nodes.
#pragma once

#include "backend/kubernetes/api.h"
#include "backend/kubernetes/objects.h"
#include "backend/kubernetes/watch.h"

namespace shakedown::backend::kubernetes {

using Nodes = std::map<std::string, Node>;  // by name

class Cluster {
 public:
  // The API must be open.
  Cluster(Loop& loop, Api& api, Kind kind, const std::string& owner);

  // `changed` is called whenever there is news of the attempt. The result stays valid until forget().
  const Sighting& follow(const std::string& resource, Callback changed);
  void forget(const std::string& resource);

  // Since when the pods and workloads have been up to date; none while the API server is out of reach.
  std::optional<Time> current_since() const;
  const std::string& last_error() const;
  // None if they are not up to date, or may not be read.
  const Nodes* nodes() const { return node_watch_.current_since() ? &nodes_ : nullptr; }
  // None if the node is fine, or nothing is known of it.
  std::optional<Why> why_not_ready(const std::string& node) const;
  bool hides_nodes() const { return node_watch_.forbidden(); }

 private:
  void on_pod(const Json& object);
  void on_pod_removed(const std::string& uid);
  void on_workload(const Json& object);
  void on_workload_removed(const std::string& uid);
  void on_event(const Json& object);
  void on_node(const Json& object);
  void on_node_removed(const std::string& uid);
  void tell(const std::string& resource);

  std::map<std::string, Sighting> sightings_;
  std::map<std::string, Callback> followers_;
  std::map<std::string, std::string> names_;  // by uid: a node's name, or the resource of a pod or workload
  Nodes nodes_;
  int64_t troubles_ = 0;
  Watch pod_watch_;
  Watch workload_watch_;
  Watch event_watch_;
  Watch node_watch_;
};

}  // namespace shakedown::backend::kubernetes
