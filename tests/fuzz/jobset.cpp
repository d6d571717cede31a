#include "base/error.h"
#include "suite/jobset/convert.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    shakedown::suite::suite_from_jobset({reinterpret_cast<const char*>(data), size}, "fuzz.yaml");
  } catch (const shakedown::InputError&) {
    return 0;
  }
  return 0;
}
