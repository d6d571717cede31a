// Kubernetes objects as JSON. A conversion takes from them what it understands, so what is left is what it does not.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.h"

namespace shakedown::suite {

class ImportNotes {
 public:
  // Once for each text.
  void add(const std::string& note);
  // Takes out these keys, for which Shakedown or the cluster has values of its own. One note lists them all.
  void drop(Json& map, std::initializer_list<const char*> keys);
  std::vector<std::string> all() const;

 private:
  std::vector<std::string> notes_;
  std::vector<std::string> dropped_;
};

// From YAML documents, JSON, or lists of either; without nulls, and without what a cluster or Helm has added to them.
std::vector<Json> read_objects(std::string_view bytes, std::string_view file, ImportNotes& notes);

// `path` is a JSON pointer. Null if there is nothing.
const Json& field_at(const Json& json, const std::string& path);
std::string text_field(const Json& json, const std::string& path);
// Removes it, and the maps that it leaves empty.
Json take_field(Json& json, const std::string& path);
// The same, for a number that must be at least `least`.
int take_count(Json& json, const std::string& path, int otherwise, int least);
// A key as a part of a path.
std::string path_part(std::string_view key);
// Takes the items of a list for which `taken` is true, and the list if none is left.
template <typename AnyJson, typename Predicate>
void take_items(AnyJson& map, const char* key, Predicate taken) {
  if (!map.contains(key)) return;
  AnyJson left = AnyJson::array();
  for (AnyJson& item : map[key].template get_ref<typename AnyJson::array_t&>()) {
    if (!taken(item)) left.push_back(std::move(item));
  }
  map[key] = std::move(left);
  if (map[key].empty()) map.erase(key);
}

}  // namespace shakedown::suite
