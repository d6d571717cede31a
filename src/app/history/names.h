// Finds stored jobs' histories by what the user typed.
#pragma once

#include "store/history/history.h"
#include "store/store.h"

namespace shakedown::app {

// The names of the histories that `word` means: a job's name or id, a test's name or a glob; all if it is empty.
// Rejects a word that means none.
std::vector<std::string> histories_named(store::Store& store, const std::string& word);

struct Renamed {
  std::string from;
  std::string to;
  size_t runs = 0;
};

// Each name is a job's, a job's id, or a test's for all its jobs. Any history that the new name has is kept too.
std::vector<Renamed> rename_histories(store::Store& store, const std::string& from, std::string to);

}  // namespace shakedown::app
