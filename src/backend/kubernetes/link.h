// The launcher's end of the stream to one pod's agent: delivers the agent and the job, brings back the log as it grows
// and at the end the output and the result. After a break it goes on from where it was.
#pragma once

#include <deque>

#include "backend/kubernetes/parcel.h"
#include "backend/kubernetes/sockets.h"
#include "model/file_selection.h"
#include "protocol/file_frames.h"

namespace shakedown::backend::kubernetes {

// In the attempt's folder, if the host has a result although some of its files could not be collected: why not.
std::string loss_name(int host);

// Opens a stream to the pod's agent.
using Dial = std::function<std::unique_ptr<Connection>(const std::string& pod, OnBytes on_message, OnReply on_end)>;

class Link {
 public:
  // `changed` must not destroy the link.
  Link(Loop& loop, Dial dial, const Launch& launch, int host, std::string pod, Callback changed);

  // Connects when that is due, and notices silence. To be called about once a second.
  void tend();
  // In its place once the pod has ended, since not every kind of stream ends with it.
  void see_off();
  // These do nothing unless the link is up. deliver() and collect_shared() may be called until they take effect.
  void deliver(const Parcel& parcel);
  void say(protocol::Say kind, std::string_view name = "", std::string_view data = "");
  void collect_shared(const std::string& folder);

  // None while the link is down.
  std::optional<protocol::Stage> stage() const { return stage_; }
  // The latest that was heard of, also while the link is down.
  std::optional<protocol::Stage> last_stage() const { return last_stage_; }
  bool is_delivering() const { return delivered_ && stage_ == protocol::Stage::empty; }
  const std::string& detail() const { return detail_; }
  // Rises with each connection, since what was said on the last may not have arrived.
  int generation() const { return generation_; }
  Time heard() const { return heard_; }
  // The log, the output and the result, if the runner left one, are in the attempt's folder.
  bool saved() const { return saved_; }
  bool shared_saved() const { return shared_saved_; }
  // What can never work: a missing right, an unknown architecture. And what could not be read or written.
  const std::string& refusal() const { return refusal_; }
  const std::string& loss() const { return loss_; }
  const std::string& last_error() const { return last_error_; }

 private:
  struct Collection {
    JobFolder kind;
    std::string from;
    fs::path to;
    std::map<std::string, std::string> listed;                 // name to size and time
    std::vector<std::pair<std::string, std::string>> aliases;  // a link, and the folder's listed name
    std::deque<std::string> awaited;
    bool fetching = false;
  };

  // The file that is arriving. It outlasts a break, or a large one might never get through a gateway.
  struct Arrival {
    fs::path file;
    std::string listed;
    int64_t size = 0;
  };

  void connect();
  void drop(std::string why);
  void send(std::string bytes);
  void on_message(std::string_view message);
  void on_greeting(std::string_view line);
  void on_frame(const protocol::Frame& frame);
  void on_stage(const protocol::Frame& frame);
  void collect(Collection collection);
  void on_answered(const std::string& error);
  void follow_aliases();
  void request_files(std::vector<std::string> names);
  void finish_collection();
  void note_loss(const std::string& error);

  Loop& loop_;
  Dial dial_;
  const Launch& launch_;
  int host_;
  std::string pod_;
  Callback changed_;

  std::unique_ptr<Connection> connection_;
  bool framed_ = false;
  std::string greeting_;
  std::string complaints_;
  protocol::FrameReader reader_;
  bool delivered_ = false;
  int generation_ = 0;
  int failures_ = 0;
  Time due_;
  Time heard_;
  Time active_;  // heard, or began to connect
  Time pinged_;
  std::optional<Time> pod_ended_;

  std::optional<protocol::Stage> stage_;
  std::optional<protocol::Stage> last_stage_;
  std::string detail_;
  std::optional<Collection> collection_;
  protocol::FileReceiver files_;
  std::optional<Arrival> arrival_;
  bool saved_ = false;
  bool shared_saved_ = false;
  std::string refusal_;
  std::string loss_;
  std::string last_error_;
};

}  // namespace shakedown::backend::kubernetes
