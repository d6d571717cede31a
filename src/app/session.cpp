#include "app/session.h"

#include "engine/services.h"

namespace shakedown::app {

Session::Session(Loop& loop, const fs::path& home)
    : services_(std::make_unique<engine::Services>(loop, home, cache_folder())) {}
Session::~Session() = default;

const fs::path& Session::home() const { return services_->home; }
store::Store& Session::store() { return services_->store(); }

}  // namespace shakedown::app
