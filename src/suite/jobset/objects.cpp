#include "suite/jobset/objects.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/yaml.h"

namespace shakedown::suite {
namespace {

bool holds_only_text(const std::string& key) {
  constexpr std::array kKeys = {"value",           "values", "labels",  "annotations", "nodeSelector", "data",
                                "stringData",      "args",   "command", "name",        "key",          "path",
                                "volumeAttributes"};
  return std::ranges::count(kKeys, key) > 0;
}

// kubectl reads YAML 1.1, in which `yes` is true and a file's mode 0755 is octal.
Json typed_scalar(const std::string& text) {
  static const RE2 kTrue("(?i)true|yes|on");
  static const RE2 kFalse("(?i)false|no|off");
  static const RE2 kOctal("0o?([0-7]{1,9})");
  if (RE2::FullMatch(text, kTrue) || RE2::FullMatch(text, kFalse)) return RE2::FullMatch(text, kTrue);
  if (int mode = 0; RE2::FullMatch(text, kOctal, RE2::Octal(&mode))) return mode;
  const auto number = parse_int(text);
  return number ? Json(*number) : Json(text);
}

// Of a kind that is only passed on, so that which of its fields hold text is not known.
Json other_json(const yaml::Node& node) {
  static const RE2 kFraction(R"((-?\d{1,15}\.\d+))");
  if (double number = 0; node.is_scalar() && node.is_plain() && RE2::FullMatch(node.text(), kFraction, &number))
    return number;
  if (node.is_scalar()) return node.is_plain() ? typed_scalar(node.text()) : Json(node.text());
  Json json = node.is_list() ? Json::array() : Json::object();
  if (node.is_list()) {
    for (const yaml::Node& item : node.items()) json.push_back(item.is_null() ? Json() : other_json(item));
    return json;
  }
  for (const auto& [key, value] : node.entries()) {
    if (!value.is_null()) json[key.text()] = other_json(value);
  }
  return json;
}

Json object_json(const yaml::Node& node, bool as_text) {
  if (node.is_scalar()) return node.is_plain() && !as_text ? typed_scalar(node.text()) : Json(node.text());
  Json json = node.is_list() ? Json::array() : Json::object();
  if (node.is_list()) {
    for (const yaml::Node& item : node.items()) {
      if (!item.is_null()) json.push_back(object_json(item, as_text));
    }
    return json;
  }
  for (const auto& [key, value] : node.entries()) {
    if (value.is_null() || (value.is_list() && value.items().empty())) continue;
    json[key.text()] = object_json(value, holds_only_text(key.text()) || (as_text && value.is_scalar()));
  }
  return json;
}

// Files are pasted from pages and saved from terminals. Lines keep their numbers.
std::string without_surroundings(std::string_view bytes) {
  const std::string decoded = decode_text(bytes);
  std::string text;
  bool in_helms_notes = false;
  for (const std::string_view line : split_lines(decoded)) {
    in_helms_notes = line == "NOTES:" || (in_helms_notes && line != "---");
    const bool is_other = line.starts_with("```") || line.starts_with("[XPK]") || line.starts_with("WARNING: ");
    text.append(in_helms_notes || is_other ? "" : line).append("\n");
  }
  return text;
}

void drop_the_clusters_marks(Json& json, ImportNotes& notes) {
  if (!json.is_structured()) return;
  for (Json& item : json) drop_the_clusters_marks(item, notes);
  if (!field_at(json, "/metadata").is_object()) return;
  Json& metadata = json["metadata"];
  notes.drop(metadata, {"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink",
                        "ownerReferences", "finalizers", "deletionTimestamp", "deletionGracePeriodSeconds"});
  for (const char* kind : {"annotations", "labels"}) {
    if (!metadata.contains(kind)) continue;
    notes.drop(metadata[kind], {"kubectl.kubernetes.io/last-applied-configuration", "meta.helm.sh/release-name",
                                "meta.helm.sh/release-namespace", "app.kubernetes.io/managed-by",
                                "kueue.x-k8s.io/workload", "kueue.x-k8s.io/podset", "xpk.google.com/workload"});
    if (metadata[kind].empty()) metadata.erase(kind);
  }
  if (metadata.empty()) json.erase("metadata");
}

void add_objects(const yaml::Node& node, std::vector<Json>& objects, ImportNotes& notes) {
  const yaml::Node* kind = node.is_map() ? node.find("kind") : nullptr;
  const yaml::Node* items = node.is_list() ? &node : node.is_map() ? node.find("items") : nullptr;
  if (items != nullptr && (kind == nullptr || kind->text().ends_with("List"))) {
    for (const yaml::Node& item : items->items("\"items\"")) add_objects(item, objects, notes);
  } else if (kind == nullptr || !kind->is_scalar()) {
    notes.add(
        fmt::format("Line {} starts something that is no Kubernetes object, which was left out.", node.place().line));
  } else {
    constexpr std::array kRead = {"JobSet", "Job", "ConfigMap", "Secret", "Service"};
    Json& object =
        objects.emplace_back(std::ranges::count(kRead, kind->text()) > 0 ? object_json(node, false) : other_json(node));
    notes.drop(object, {"status"});
    drop_the_clusters_marks(object, notes);
  }
}

}  // namespace

void ImportNotes::add(const std::string& note) {
  if (std::ranges::count(notes_, note) == 0) notes_.push_back(note);
}

void ImportNotes::drop(Json& map, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (map.is_object() && map.erase(key) > 0 && std::ranges::count(dropped_, key) == 0) dropped_.emplace_back(key);
  }
}

std::vector<std::string> ImportNotes::all() const {
  std::vector<std::string> notes = notes_;
  if (!dropped_.empty())
    notes.push_back("Left out, as Shakedown or the cluster has its own: " + join(dropped_, ", ") + ".");
  return notes;
}

std::vector<Json> read_objects(std::string_view bytes, std::string_view file, ImportNotes& notes) {
  static const RE2 kTemplate(R"((?m)^(?:\s*\{\{-|\s*\{\{ *(?:if|range|end|\$)|  name: "?\{\{|\{% ))");
  const std::string text = without_surroundings(bytes);
  std::vector<yaml::Node> replaced;
  std::vector<Json> objects;
  try {
    for (const yaml::Node& document : yaml::parse_all(text, file, replaced)) add_objects(document, objects, notes);
  } catch (const InputError&) {
    if (!RE2::PartialMatch(text, kTemplate)) throw;
    reject("{} is a template; render it first: helm template NAME CHART | shakedown init --from-jobset -", file);
  }
  for (const yaml::Node& key : replaced)
    notes.add(fmt::format("`{}` on line {} was left out, as the same key follows it.", key.text(), key.place().line));
  return objects;
}

const Json& field_at(const Json& json, const std::string& path) {
  static const Json kNothing;
  const Json::json_pointer pointer(path);
  return json.contains(pointer) ? json.at(pointer) : kNothing;
}

std::string text_field(const Json& json, const std::string& path) {
  const Json& value = field_at(json, path);
  return value.is_null() ? "" : value.get<std::string>();
}

Json take_field(Json& json, const std::string& path) {
  Json value = field_at(json, path);
  if (value.is_null()) return value;
  for (Json::json_pointer pointer(path); !pointer.empty(); pointer.pop_back()) {
    Json& parent = json.at(pointer.parent_pointer());
    parent.erase(pointer.back());
    if (!parent.empty()) break;
  }
  return value;
}

int take_count(Json& json, const std::string& path, int otherwise, int least) {
  constexpr int kMost = 1'000'000'000;
  const Json value = take_field(json, path);
  if (value.is_null()) return otherwise;
  if (!value.is_number_integer() || value < least || value > kMost)
    reject("the JobSet's {} must be a number from {} to {}", path.substr(path.rfind('/') + 1), least, kMost);
  return value.get<int>();
}

std::string path_part(std::string_view key) { return "/" + replace_all(replace_all(key, "~", "~0"), "/", "~1"); }

}  // namespace shakedown::suite
