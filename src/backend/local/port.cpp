#include "backend/local/port.h"

#include <netinet/in.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>

#include "base/error.h"
#include "protocol/ports.h"

namespace shakedown::backend {
namespace {

template <typename Address>
Fd bound_socket(int family, const Address& address) {
  Fd socket(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) throw_errno("create", "a socket", errno);
  return bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? std::move(socket)
                                                                                              : Fd();
}

}  // namespace

ReservedPort reserve_port() {
  using protocol::kFirstPort, protocol::kPortCount;
  uint16_t start = 0;
  std::ignore = getrandom(&start, sizeof start, 0);
  for (int tried = 0; tried < kPortCount; ++tried) {
    const int port = kFirstPort + (start + tried) % kPortCount;
    sockaddr_un name{.sun_family = AF_UNIX};
    (protocol::kPortReservation + std::to_string(port)).copy(name.sun_path + 1, sizeof name.sun_path - 1);
    Fd reservation = bound_socket(AF_UNIX, name);
    const sockaddr_in address{AF_INET, htons(static_cast<uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    if (reservation && bound_socket(AF_INET, address)) return {port, std::move(reservation)};
  }
  throw SystemError(fmt::format("no port from {} to {} is free on 127.0.0.1", kFirstPort, kFirstPort + kPortCount - 1));
}

}  // namespace shakedown::backend
