// The sections of a comparison or an inspection, as the dashboard lays them out.
#pragma once

#include <vector>

#include "base/json_fwd.h"
#include "report/diff/outline.h"

namespace shakedown::service::views {

Json sections_json(const std::vector<report::diff::Section>& sections);

}  // namespace shakedown::service::views
