#include "evidence/junit/junit.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace shakedown::evidence;
  std::vector<std::string> warnings;
  const shakedown::TestReport report =
      parse_junit({.name = "fuzz.xml"}, {reinterpret_cast<const char*>(data), size}, warnings);
  count_tests({&report, 1});
  return 0;
}
