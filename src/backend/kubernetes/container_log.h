// Copies what the kubelet has of a container's output into a file, each line once, through breaks and restarts.
// The lines keep their time stamps, by which a later owner knows where to go on.
#pragma once

#include "backend/kubernetes/site.h"

namespace shakedown::backend::kubernetes {

// Takes pieces of a stamped log that may start with lines which are known already.
class NewLines {
 public:
  // `known_end` is the end of what there is.
  explicit NewLines(std::string_view known_end = "");

  void start_again();
  std::string take(std::string_view bytes);
  const std::string& last_stamp() const { return last_stamp_; }

 private:
  std::string last_stamp_;
  std::string unended_;
  bool caught_up_ = false;
};

class ContainerLog {
 public:
  ContainerLog(Site& site, fs::path file, std::string container, Callback changed);

  // How far it is to read before it is whole.
  enum class Until { further_notice, now, exit };

  // To be called about once a second.
  void tend(const Pod& pod, Until until);
  bool is_whole() const { return whole_; }
  // Why a part of it is missing.
  const std::string& loss() const { return loss_; }

 private:
  enum class Part { previous_run, as_it_grows, rest };

  void ask(const Pod& pod, Part part, int restarts);
  void append(std::string_view bytes);

  Site& site_;
  fs::path file_;
  std::string container_;
  Callback changed_;
  NewLines lines_;
  std::string pod_;
  int restarts_ = 0;  // the runs before this one have been read
  Until until_ = Until::further_notice;
  Part part_ = Part::as_it_grows;
  std::unique_ptr<Connection> connection_;
  Time due_;
  int failures_ = 0;
  bool whole_ = false;
  std::string loss_;
};

}  // namespace shakedown::backend::kubernetes
