// Follows one collection of the API: lists it, watches it, and lists it again after any break.
#pragma once

#include <set>

#include "backend/kubernetes/sockets.h"
#include "base/json_fwd.h"

namespace shakedown::backend::kubernetes {

class Watch {
 public:
  struct Listener {
    std::function<void(const Json& object)> changed;
    // Also for what vanished during a break.
    std::function<void(const std::string& uid)> removed;
  };

  Watch(Loop& loop, Sockets& sockets, std::string path, const std::string& selector, Listener listener);

  // Since when it has been up to date, without a break.
  std::optional<Time> current_since() const { return current_since_; }
  bool forbidden() const { return forbidden_; }
  const std::string& last_error() const { return last_error_; }

 private:
  void list(const std::string& page);
  void take_page(const Reply& reply);
  void follow();
  void take_bytes(std::string_view bytes);
  void start_over(const Reply& reply);

  Loop& loop_;
  Sockets& sockets_;
  std::string query_;
  Listener listener_;
  std::set<std::string> known_;
  std::set<std::string> listed_;
  std::string version_;
  std::string line_;
  std::optional<Time> current_since_;
  bool forbidden_ = false;
  std::string last_error_;
  int failures_ = 0;
  Pending pause_;
  std::unique_ptr<Connection> connection_;
};

// How long to wait after this many failures in a row.
Duration pause_after(int failures);

}  // namespace shakedown::backend::kubernetes
