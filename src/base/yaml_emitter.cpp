#include "base/yaml_emitter.h"

#include <yaml.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace shakedown::yaml {
namespace {

// libyaml knows no types, so it would leave the quotes off "no" and "1".
bool can_only_be_text(const std::string& text) {
  constexpr std::array kWords = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  const auto is_simple = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.' || letter == '/';
  };
  return !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '/') &&
         std::ranges::all_of(text, is_simple) && std::ranges::count(kWords, lower(text)) == 0;
}

int add_node(yaml_document_t& document, const Json& value, std::string_view script_key, bool is_script = false) {
  if (!value.is_structured()) {
    const std::string text = value.is_string() ? value.get<std::string>() : dump_json(value);
    const yaml_scalar_style_t style = is_script || contains(text, "\n")              ? YAML_LITERAL_SCALAR_STYLE
                                      : !value.is_string() || can_only_be_text(text) ? YAML_PLAIN_SCALAR_STYLE
                                                                                     : YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    return yaml_document_add_scalar(&document, nullptr, reinterpret_cast<const yaml_char_t*>(text.c_str()),
                                    static_cast<int>(text.size()), style);
  }
  if (value.is_array()) {
    const int list = yaml_document_add_sequence(&document, nullptr, YAML_BLOCK_SEQUENCE_STYLE);
    for (const Json& item : value)
      yaml_document_append_sequence_item(&document, list, add_node(document, item, script_key));
    return list;
  }
  const int map = yaml_document_add_mapping(&document, nullptr, YAML_BLOCK_MAPPING_STYLE);
  for (const auto& [key, item] : value.items()) {
    yaml_document_append_mapping_pair(&document, map, add_node(document, key, script_key),
                                      add_node(document, item, script_key, !key.empty() && key == script_key));
  }
  return map;
}

}  // namespace

std::string dump(const Json& value, std::string_view script_key) {
  yaml_document_t document{};
  yaml_document_initialize(&document, nullptr, nullptr, nullptr, 1, 1);
  // dump_json replaces invalid UTF-8, which libyaml refuses.
  add_node(document, parse_json(dump_json(value), "a value to write as YAML"), script_key);
  std::string text;
  const auto write = [](void* into, unsigned char* bytes, size_t size) {
    static_cast<std::string*>(into)->append(bytes, bytes + size);
    return 1;
  };
  yaml_emitter_t emitter{};
  yaml_emitter_initialize(&emitter);
  yaml_emitter_set_output(&emitter, write, &text);
  yaml_emitter_set_unicode(&emitter, 1);
  yaml_emitter_set_width(&emitter, -1);
  const bool written = yaml_emitter_dump(&emitter, &document) != 0;  // which frees the document
  yaml_emitter_delete(&emitter);
  if (!written) throw SystemError("cannot write YAML: out of memory");
  return text;
}

}  // namespace shakedown::yaml
