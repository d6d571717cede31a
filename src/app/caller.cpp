#include "app/caller.h"

#include "base/process.h"

namespace shakedown::app {

fs::path Caller::home(const fs::path& suite_folder) const {
  const std::string chosen = home_flag.value_or(get_env("SHAKEDOWN_HOME").value_or(""));
  return fs::weakly_canonical(fs::absolute(chosen.empty() ? suite_folder / ".shakedown" : fs::path(chosen)));
}

}  // namespace shakedown::app
