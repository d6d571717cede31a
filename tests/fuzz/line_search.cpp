// The first line as a pattern of `expect_log`, and the rest as a log. Searching for the pattern's texts first loses no
// line that searching every line finds.
#include "evidence/log/line_search.h"

#include <algorithm>
#include <cstdlib>

#include "protocol/disruption.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace shakedown;
  const std::string_view log(reinterpret_cast<const char*>(data), size);
  const std::string pattern(log.substr(0, std::min<size_t>(log.find('\n'), 40)));
  const auto lines_found = [&](const std::vector<std::vector<std::string>>& entries) {
    const evidence::LineSearch search(entries);
    std::vector<int64_t> lines;
    auto scanner = search.scanner(
        [&](size_t entry, const evidence::Line& line) {
          if (entry == 0) lines.push_back(line.number);
        },
        [](const evidence::Line& line) { (void)protocol::read_mark(line.whole); });
    scanner.feed(log);
    scanner.finish();
    return lines;
  };
  if (lines_found({{pattern}}) != lines_found({{pattern}, {"."}})) std::abort();
  return 0;
}
