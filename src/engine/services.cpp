#include "engine/services.h"

namespace shakedown::engine {

store::Store& Services::store() {
  if (!store_) store_ = std::make_unique<store::Store>(home);
  return *store_;
}

backend::Backend& Services::backend_for(const TargetSpec& target) {
  for (const auto& [known, backend] : backends_) {
    if (known == target) return *backend;
  }
  return *backends_.emplace_back(target, make_backend(target, {loop, home, cache})).second;
}

}  // namespace shakedown::engine
