// One use of one home: its store and its back ends, on one loop. Most functions of app/ take one, and block.
#pragma once

#include <memory>

#include "base/loop.h"
#include "store/store.h"

namespace shakedown::engine {
class Services;
class Bisection;
struct Baseline;
}  // namespace shakedown::engine

namespace shakedown::app {

class Session {
 public:
  Session(Loop& loop, const fs::path& home);
  ~Session();

  const fs::path& home() const;
  // Opened on first use, so that bad input leaves nothing behind.
  store::Store& store();
  engine::Services& services() { return *services_; }

 private:
  std::unique_ptr<engine::Services> services_;
};

// A stored run that this process owns, ready for a Driver.
struct OpenRun : store::OwnedRun {
  std::shared_ptr<const engine::Baseline> baseline;  // with its URLs' credentials, which the stored one lacks
  std::shared_ptr<engine::Bisection> bisection;
};

}  // namespace shakedown::app
