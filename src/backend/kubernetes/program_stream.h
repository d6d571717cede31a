// A stream to a pod through a `kubectl exec` of its own.
#pragma once

#include "backend/kubernetes/sockets.h"
#include "base/process.h"

namespace shakedown::backend::kubernetes {

// Behaves as a WebSocket of Sockets does. The reply's status is what kubectl's complaint amounts to.
std::unique_ptr<Connection> stream_through(Loop& loop, const Program& kubectl, OnBytes on_message, OnReply on_end);

}  // namespace shakedown::backend::kubernetes
