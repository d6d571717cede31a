#include "base/error.h"
#include "evidence/table/series.h"
#include "judge/history/change_points.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace shakedown;
  try {
    evidence::DataTable table = evidence::parse_table({reinterpret_cast<const char*>(data), size}, "fuzz.csv");
    for (const evidence::TableSeries& series : evidence::series_in(table))
      judge::join_drifts(series.values, judge::find_change_points(series.values));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
