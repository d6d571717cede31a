// HTTP and WebSocket connections to a Unix socket, on one thread of their own. Callbacks come on the loop's thread.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/loop.h"

namespace shakedown::backend::kubernetes {

struct Request {
  std::string method = "GET";
  std::string path;
  std::string body;
  std::string accept = "*/*";
  Duration patience = std::chrono::seconds(60);  // the longest silence
};

struct Reply {
  int status = 0;  // 0: no whole answer came, and the body says why
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
};

using OnBytes = std::function<void(std::string_view)>;
using OnReply = std::function<void(const Reply&)>;

// Dropping it closes the connection, and no callback comes after that.
class Connection {
 public:
  virtual ~Connection() = default;
  // For WebSockets. Each message is `channel` and a part of the bytes, which many connections may share.
  virtual void send(char channel, std::shared_ptr<const std::string> bytes) = 0;
};

class Sockets {
 public:
  Sockets(Loop& loop, fs::path socket);
  Sockets(const Sockets&) = delete;
  Sockets& operator=(const Sockets&) = delete;
  ~Sockets();

  // With `on_bytes`, the body of a good answer goes there as it comes, and not into the reply.
  std::unique_ptr<Connection> request(Request request, OnReply on_reply, OnBytes on_bytes = nullptr);
  // `on_end` has status 101 if the connection had been made.
  std::unique_ptr<Connection> websocket(std::string path, std::string protocol, OnBytes on_message, OnReply on_end);
  // Blocks.
  Reply wait_for(Request request);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shakedown::backend::kubernetes
