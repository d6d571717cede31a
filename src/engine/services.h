// What runs have in common: the loop, the store, the back ends and the stack builder. Tests put stand-ins here.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "backend/backend.h"
#include "model/stack/prepared.h"
#include "stack/build/prepare.h"
#include "store/store.h"

namespace shakedown::engine {

class Services {
 public:
  Services(Loop& event_loop, fs::path home_folder, fs::path cache_folder)
      : loop(event_loop), home(std::move(home_folder)), cache(std::move(cache_folder)) {}

  // Opens the store on first use, so that bad input leaves nothing behind.
  store::Store& store();
  backend::Backend& backend_for(const TargetSpec& target);

  Loop& loop;
  const fs::path home;
  const fs::path cache;
  std::function<std::unique_ptr<backend::Backend>(const TargetSpec&, const backend::Context&)> make_backend =
      backend::make_backend;
  std::function<PreparedStack(const JobSpec&, const stack::PrepareOptions&)> prepare_stack = stack::prepare;

 private:
  std::unique_ptr<store::Store> store_;
  std::vector<std::pair<TargetSpec, std::unique_ptr<backend::Backend>>> backends_;
};

}  // namespace shakedown::engine
