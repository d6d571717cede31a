// Starting the runner's children.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "protocol/attempt.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

struct Child {
  pid_t pid = -1;   // -1 with errno set: it could not start
  int output = -1;  // a pipe with its standard output and error
};

// `arguments[0]` is a path. `group` is the process group to join; 0 makes a new one.
Child start_child(const std::vector<std::string>& arguments, const Variables& variables, pid_t group = 0);
// Replaces this process; returns only if it cannot, with errno set.
void become(const std::vector<std::string>& arguments, const Variables& variables);
// `name` is what bash puts before its own errors.
std::vector<std::string> bash_command(const std::string& script, const char* name);
// What a short-lived program prints; nothing if it has not ended in time.
std::string output_of(const std::vector<std::string>& arguments, const Variables& variables);

}  // namespace shakedown::runner
