#include "backend/kubernetes/patch.h"

#include <algorithm>

#include "backend/kubernetes/objects.h"
#include "base/error.h"
#include "base/json.h"

namespace shakedown::backend::kubernetes {
namespace {

std::string name_of_item(const Json& item) { return text_at(item, "name"); }

bool merges_by_name(const Json& base, const Json& changes) {
  const auto named = [](const Json& item) { return !name_of_item(item).empty(); };
  const auto is_map = [](const Json& item) { return item.is_object(); };
  return base.is_array() && changes.is_array() && !base.empty() && !changes.empty() &&
         std::all_of(base.begin(), base.end(), named) && std::all_of(changes.begin(), changes.end(), is_map);
}

void merge_items(Json::array_t& items, const Json& changes) {
  size_t position = 0;
  for (const Json& change : changes) {
    const std::string name = name_of_item(change);
    const auto old = name.empty() ? items.begin() + static_cast<ptrdiff_t>(std::min(position, items.size()))
                                  : std::ranges::find(items, name, name_of_item);
    ++position;
    if (text_at(change, "$patch") != "delete") {
      merge_into(old == items.end() ? items.emplace_back() : *old, change);
    } else if (old != items.end()) {
      items.erase(old);
    }
  }
}

}  // namespace

void merge_into(Json& base, const Json& changes) {
  if (merges_by_name(base, changes)) return merge_items(base.get_ref<Json::array_t&>(), changes);
  if (changes.is_array()) {
    base = Json::array();
    for (const Json& item : changes) {
      if (text_at(item, "$patch") != "delete" || name_of_item(item).empty()) merge_into(base.emplace_back(), item);
    }
    return;
  }
  if (!changes.is_object()) {
    base = changes;
    return;
  }
  if (!base.is_object()) base = Json::object();
  for (const auto& [key, value] : changes.items()) {
    if (value.is_null()) {
      base.erase(key);
    } else {
      merge_into(base[key], value);
    }
  }
}

void apply_patch(Json& base, const std::string& patch, std::string_view key) {
  if (patch.empty()) return;
  const Json changes = parse_json(patch, key);
  if (changes.is_object()) return merge_into(base, changes);
  try {
    base = base.patch(changes);
  } catch (const Json::exception& error) {
    const std::string_view why = error.what();
    reject("{} does not fit the manifest: {}; remove it and look at `shakedown plan --manifest`", key,
           why.substr(why.find(' ') + 1));
  }
}

}  // namespace shakedown::backend::kubernetes
