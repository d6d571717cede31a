// Views that take long to make, since they read the large files of finished jobs, are kept in the run's folder.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "base/json_fwd.h"
#include "model/records.h"

namespace shakedown::service::views {

// What `make` gives, or gave while this program, these jobs' verdicts and all their files were as they are now.
Json kept_view(std::string_view kind, std::span<const JobRecord> jobs, const std::function<Json()>& make);

}  // namespace shakedown::service::views
