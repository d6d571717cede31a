// Takes passwords and tokens out of Kubernetes objects, before anything is made of them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "suite/jobset/objects.h"

namespace shakedown::suite {

// Removes each Secret, and puts ${NAME} wherever a credential stood. Returns those names.
std::set<std::string> take_credentials(std::vector<Json>& objects, ImportNotes& notes);

}  // namespace shakedown::suite
