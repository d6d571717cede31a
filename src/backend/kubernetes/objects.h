// The little that matters of the cluster's pods, nodes, workloads and events.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.h"

namespace shakedown::backend::kubernetes {

inline constexpr const char* kOwnerLabel = "shakedown/owner";
inline constexpr const char* kExpiryLabel = "shakedown/expires";  // seconds since 1970
inline constexpr const char* kAttemptLabel = "shakedown/attempt";
inline constexpr const char* kMainContainer = "main";

// Null if the text is not JSON.
Json parse_object(std::string_view text);
// `path` is keys joined by dots. What is missing, or of another type, is null or empty.
const Json& part_at(const Json& object, std::string_view path);
std::string text_at(const Json& object, std::string_view path);
std::string label_of(const Json& object, const char* label);

struct Why {
  std::string reason;
  std::string message;

  explicit operator bool() const { return !reason.empty(); }
  std::string text() const { return message.empty() ? reason : reason + ": " + message; }
};

// The condition of this type, if it has this status.
Why condition_of(const Json& object, std::string_view type, std::string_view status);

struct Pod {
  std::string name;
  int slice = 0;
  int index = 0;  // within its Job
  std::string node;
  std::string address;
  bool running = false;   // the main container
  bool finished = false;  // and it will not run again
  bool deleted = false;   // though it may still be running
  bool gone = false;
  Why status;  // the kubelet's, such as Evicted
  Why disruption;
  Why unscheduled;
  Why waiting;     // of the first container that cannot start
  Why terminated;  // the main container's
  int exit_status = 0;
  int64_t troubled = 0;  // rises with the order in which pods were seen to be deleted or finished; 0: neither
};

struct Node {
  Why not_ready;
  bool cordoned = false;
  std::map<std::string, std::string> labels;
  std::vector<std::string> taints;  // the keys of those that keep pods away
};

struct Event {
  std::string about;  // "Pod NAME"
  bool warning = false;
  Why why;
};

// All that has been seen of one attempt.
struct Sighting {
  std::map<std::string, Pod> pods;  // by uid
  bool listed = false;              // its JobSet or Job
  bool deleted = false;
  bool suspended = false;
  Why failed;
  std::vector<Event> events;  // the latest last
};

Pod read_pod(const Json& object);
Node read_node(const Json& object);
Event read_event(const Json& object);

}  // namespace shakedown::backend::kubernetes
