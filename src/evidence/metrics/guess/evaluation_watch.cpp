#include "evidence/metrics/guess/evaluation_watch.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/escape.h"
#include "base/text.h"
#include "evidence/metrics/rows.h"

namespace shakedown::evidence::guess {

void EvaluationWatch::read(const Line& line, const FoundFile& file) {
  // Each of Megatron's step lines holds " nan", and parsing takes long.
  const auto holds = [&](const char* part) { return contains(line.text, part); };
  if (line.piece || std::ranges::none_of(std::array{"val", "Val", "VAL", "est", "EST", "dev"}, holds)) return;
  for (const Loss& loss : parser_.parse(line.text.substr(0, kMostLineBytes)).losses) {
    if (!loss.evaluation || !loss.is_whole() || loss.in_prose || loss.number.length == 0) continue;
    if (std::isfinite(loss.number.value)) {
      finding_.reset();
    } else if (!finding_) {
      finding_ = {file.host ? file.host : line.prefix.host(),
                  {file.name, line.number, printable_line(line.text, kMostCitedBytes)}};
    }
  }
}

}  // namespace shakedown::evidence::guess
