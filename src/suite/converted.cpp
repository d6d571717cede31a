#include "suite/converted.h"

#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml_emitter.h"

namespace shakedown::suite {
namespace {

void escape_expressions(Json& json) {
  if (json.is_string()) json = replace_all(json.get_ref<const std::string&>(), "${{", "${{ '${{' }}");
  if (!json.is_structured()) return;
  for (Json& item : json) escape_expressions(item);
}

}  // namespace

ConvertedSuite written_suite(Json suite, std::vector<std::string> notes) {
  constexpr size_t kLongestNote = 2000;
  notes.emplace_back("Add `steps` and `expect` to the test, so that exit status 0 alone does not pass it.");
  std::string text;
  for (const std::string& note : notes) text += "# " + printable_line(note, kLongestNote) + "\n";
  escape_expressions(suite);
  return {text + yaml::dump(suite, "run"), std::move(notes)};
}

}  // namespace shakedown::suite
