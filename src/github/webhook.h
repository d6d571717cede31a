// What a delivery to /webhooks/github asks for. Pure.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace shakedown::github {

struct Webhook {
  std::string_view event;      // X-GitHub-Event
  std::string_view id;         // X-GitHub-Delivery
  std::string_view signature;  // X-Hub-Signature-256
  std::string_view body;
};

struct NotSigned : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Delivery {
  std::string id;
  int64_t pull = 0;     // to look at
  bool moved = false;   // its head, its base or its state
  bool pushed = false;  // to a branch, which may be the suite's
};

// Throws NotSigned unless it is signed with `secret`, and rejects what is no event. An event of another repository than
// `repository` asks for no look.
Delivery read_delivery(const Webhook& webhook, const std::string& secret, const std::string& repository);

}  // namespace shakedown::github
