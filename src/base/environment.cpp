#include "base/environment.h"

#include <cstdlib>
#include <cstring>

namespace shakedown {

std::string take_variable(const char* name) {
  char* value = std::getenv(name);
  if (value == nullptr) return "";
  std::string taken = value;
  std::memset(value, 'x', taken.size());
  unsetenv(name);
  return taken;
}

}  // namespace shakedown
