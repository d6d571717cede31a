#include "runner/host/sockets.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <nss.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "protocol/ports.h"
#include "protocol/posix.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {
namespace {

// Closes the socket if `worked` is false.
int socket_if(int socket, bool worked) {
  if (worked) return socket;
  const int error = errno;
  close(socket);
  errno = error;
  return -1;
}

template <typename Address>
int listening(int family, const Address& address) {
  const int socket = ::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  // So that the workload can listen on the same port while these connections are open.
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  return socket_if(socket, bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
                               listen(socket, SOMAXCONN) == 0);
}

sockaddr_un local_address(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return address;
}

std::string address_by(decltype(getsockname) ask, int socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ask(socket, reinterpret_cast<sockaddr*>(&address), &size);
  std::array<char, INET_ADDRSTRLEN> text{};
  inet_ntop(AF_INET, &address.sin_addr, text.data(), text.size());
  return text.data();
}

}  // namespace

int listen_on(const std::string& endpoint, bool loopback) {
  const auto port = static_cast<uint16_t>(leading_number(endpoint.substr(endpoint.rfind(':') + 1)));
  return listening(AF_INET, sockaddr_in{AF_INET, htons(port), {htonl(loopback ? INADDR_LOOPBACK : INADDR_ANY)}});
}

int connect_to(const std::string& endpoint) {
  // A static program cannot load the name services of another system's C library; these two are built in.
  [[maybe_unused]] static const int kConfigured = __nss_configure_lookup("hosts", "files dns");
  const size_t colon = endpoint.rfind(':');
  const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(endpoint.substr(0, colon).c_str(), endpoint.substr(colon + 1).c_str(), &wanted, &found) != 0) {
    errno = EHOSTUNREACH;
    return -1;
  }
  const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool connected = connect(socket, found->ai_addr, found->ai_addrlen) == 0;
  freeaddrinfo(found);
  return socket_if(socket, connected);
}

int listen_locally(const std::string& name) { return listening(AF_UNIX, local_address(name)); }

int connect_locally(const std::string& name) {
  const int socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_un address = local_address(name);
  return socket_if(socket, connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
}

int accept_own_user(int listener) {
  const int socket = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
  ucred peer{};
  socklen_t size = sizeof peer;
  return socket_if(socket, getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == getuid());
}

int reserve_free_port(const std::string& taken) {
  const int start = getpid();
  for (int tried = 0; tried < kPortCount; ++tried) {
    const int port = kFirstPort + (start + tried) % kPortCount;
    const std::string name = std::to_string(port);
    if (taken.ends_with(":" + name)) continue;
    const int reservation = listen_locally(kPortReservation + name);
    const int trial = reservation < 0 ? -1 : listen_on(":" + name, false);
    close(trial < 0 ? reservation : trial);
    if (trial >= 0) return port;
  }
  return -1;
}

void keep_alive(int socket) {
  const int yes = 1;
  const int seconds = 20;
  setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &yes, sizeof yes);
  setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, sizeof seconds);
  setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &seconds, sizeof seconds);
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
}

std::string own_address(int socket) { return address_by(getsockname, socket); }
std::string peer_address(int socket) { return address_by(getpeername, socket); }

bool send_message(int socket, const std::string& message) {
  return send(socket, message.c_str(), message.size() + 1, MSG_NOSIGNAL) == static_cast<ssize_t>(message.size() + 1);
}

std::string receive_message(int socket) {
  constexpr size_t kLongest = 1 << 20;
  std::string message;
  for (char next = 0; message.size() < kLongest && read(socket, &next, 1) == 1; message += next) {
    if (next == '\0') return message;
  }
  return "";
}

}  // namespace shakedown::runner
