#include "protocol/roles.h"

#include <cctype>

namespace shakedown::protocol {

std::string role_variable(std::string name) {
  for (char& letter : name)
    letter = letter == '-' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return "SHAKEDOWN_ROLE_" + name;
}

}  // namespace shakedown::protocol
