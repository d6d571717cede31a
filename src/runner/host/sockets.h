// The little networking that roles, MPI and the probe need. Each returns -1 with errno set on failure.
#pragma once

#include <string>

namespace shakedown::runner {

// `endpoint` is address:port. Only its port is used unless `loopback`.
int listen_on(const std::string& endpoint, bool loopback);
int connect_to(const std::string& endpoint);
// A socket in this network namespace alone. accept_own_user() refuses other users' processes.
int listen_locally(const std::string& name);
int connect_locally(const std::string& name);
int accept_own_user(int listener);

// A port that no other job on this machine gets for as long as this process lives, and that is not that of `taken`.
int reserve_free_port(const std::string& taken);
// So that a connection that is idle for days is neither dropped on the way, nor kept once the other side has gone.
void keep_alive(int socket);

std::string own_address(int socket);
std::string peer_address(int socket);
// Messages end with a NUL. receive() gives nothing if the connection closes first.
bool send_message(int socket, const std::string& message);
std::string receive_message(int socket);

}  // namespace shakedown::runner
