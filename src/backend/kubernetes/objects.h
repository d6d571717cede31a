// The little that matters of the cluster's pods, nodes, workloads and events.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.h"
#include "base/time.h"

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

// What the latest event about a pod's images says.
enum class Pull { unknown, under_way, failed };

// How one run of a container ended.
struct Exit {
  Why why;
  int status = 0;
  std::optional<Time> time;
};

struct Container {
  bool running = false;
  int restarts = 0;
  std::optional<Exit> exit;  // the latest, also if it runs again
};

struct Pod {
  std::string name;
  std::string created;  // as the API writes a time
  std::string group;    // its replicated job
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
  Why waiting;  // of the first container that cannot start
  Pull pull = Pull::unknown;
  Why terminated;  // the main container's
  int exit_status = 0;
  std::map<std::string, Container> containers;  // by name, with the sidecars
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
  std::string time;  // of its last repetition; texts compare as times do
};

// All that has been seen of one attempt.
struct Sighting {
  std::map<std::string, Pod> pods;  // by uid
  bool listed = false;              // its JobSet or Job
  bool deleted = false;
  bool suspended = false;
  Why failed;
  std::vector<Event> events;           // the latest last
  std::optional<Event> refusal;        // to create a pod or a Job, since the last pod appeared
  std::map<std::string, Event> pulls;  // the latest for each pod, by its name
};

Pod read_pod(const Json& object);
Node read_node(const Json& object);
Event read_event(const Json& object);

void note_event(Sighting& seen, const Event& event);
// Returns the pod as it is now known.
Pod& note_pod(Sighting& seen, const std::string& uid, Pod pod);

}  // namespace shakedown::backend::kubernetes
