#include "base/json_parts.h"

#include "base/json.h"

namespace shakedown {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json or_null(const std::optional<Time>& time) { return time ? Json(format_time(*time)) : Json(); }

Json roomy_object(size_t members) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(members);
  return json;
}

}  // namespace shakedown
