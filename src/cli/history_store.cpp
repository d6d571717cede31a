#include "cli/history_store.h"

#include "base/error.h"
#include "base/text.h"
#include "model/names.h"

namespace shakedown::cli {

std::vector<std::string> histories_named(store::Store& store, const std::string& word) {
  std::vector<std::string> all = store::History(store).names();
  if (word.empty()) return all;
  const auto id = parse_int(word);
  const std::string wanted = canonical_name(id ? store.load_job(*id).spec.name : word);
  const std::string pattern = replace_all(word, "[", "\\[");
  std::vector<std::string> found;
  for (const std::string& name : all) {
    if (canonical_name(name) == wanted) return {name};
    if (name.starts_with(word + "[") || glob_matches(pattern, name)) found.push_back(name);
  }
  if (found.empty()) {
    reject("\"{}\" has no history in {}, which only clean runs of the main branch enter{}", wanted,
           store.home().native(), all.empty() ? "" : suggest(word, all));
  }
  return found;
}

}  // namespace shakedown::cli
