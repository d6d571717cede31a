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
  std::string protocol;                          // of a WebSocket, if it asks for one
};

// The body of the reply when the patience has run out.
inline constexpr const char* kNoAnswer = "no answer";

struct Reply {
  int status = 0;  // 0: no whole answer came, and the body says why
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
};

using OnBytes = std::function<void(std::string_view)>;
using OnReply = std::function<void(const Reply&)>;

// The first byte of each message of a stream, as in Kubernetes' exec protocol.
inline constexpr char kStandardInput = 0;
inline constexpr char kStandardOutput = 1;

// Dropping it closes the connection, and no callback comes after that.
class Connection {
 public:
  virtual ~Connection() = default;
  // For a stream to a pod: its input. Many connections may share the bytes.
  virtual void send(std::shared_ptr<const std::string> bytes) = 0;
  // How long a stream that works may bring nothing from a pod that is speaking.
  virtual Duration longest_silence() const { return std::chrono::seconds(45); }
};

class Sockets {
 public:
  Sockets(Loop& loop, fs::path socket);
  Sockets(const Sockets&) = delete;
  Sockets& operator=(const Sockets&) = delete;
  ~Sockets();

  // With `on_bytes`, the body of a good answer goes there as it comes, and not into the reply. So do a WebSocket's
  // messages, and its reply has status 101 if the connection had been made.
  std::unique_ptr<Connection> request(Request request, OnReply on_reply, OnBytes on_bytes = nullptr);
  // Blocks.
  Reply wait_for(Request request);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shakedown::backend::kubernetes
