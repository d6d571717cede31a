// The ports that jobs are given, and how the jobs on one machine keep out of each other's way.
#pragma once

namespace shakedown::protocol {

// Below the range that the kernel hands out, so that no connection takes a port before the job listens on it.
inline constexpr int kFirstPort = 20000;
inline constexpr int kPortCount = 10000;
// Whoever holds the abstract socket of this name, followed by a port's number, has that port.
inline constexpr const char* kPortReservation = "shakedown-port-";

}  // namespace shakedown::protocol
