#include "report/goodput/bar.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/escape.h"
#include "base/text.h"
#include "report/html/page.h"

namespace shakedown::report {
namespace {

// Each has a sign of its own, so that the bar can be read without colour.
struct TimeLook {
  std::string_view label;
  std::string_view sign;
  Ink ink;
};
constexpr std::array<TimeLook, kTimeUses> kTimeLooks = {{{"progress", "█", Ink::green},
                                                         {"queueing", "q", Ink::dim},
                                                         {"start-up", "u", Ink::blue},
                                                         {"compiling", "c", Ink::magenta},
                                                         {"saving", "s", Ink::yellow},
                                                         {"restoring", "r", Ink::yellow},
                                                         {"lost steps", "x", Ink::red},
                                                         {"other", "·", Ink::dim}}};

std::string length_text(double seconds) { return format_duration(Duration(std::llround(seconds * 1000))); }

std::string share_of_all(double seconds, const Goodput& goodput) {
  return fmt::format("{:.1f}%", 100 * seconds / goodput.total());
}

std::string goodput_headline(const Goodput& goodput) {
  std::string text = fmt::format("{} of {} made lasting progress", share_of_all(goodput.of(TimeUse::progress), goodput),
                                 length_text(goodput.total()));
  if (goodput.restarts == 0) return text;
  return text +
         fmt::format("; {} lost {}", count_of(goodput.restarts, "restart"), count_of(goodput.lost_steps, "step"));
}

// A cell goes to the use that is owed most, of those in it, so that many short saves show too.
std::string bar_of_cells(const Goodput& goodput, size_t width, const Terminal& terminal) {
  const double cell = goodput.total() / static_cast<double>(width);
  std::array<double, kTimeUses> owed{};
  std::string text;
  std::string run;
  size_t run_use = 0;
  size_t next = 0;
  double left = 0;  // of the span before `next`
  for (size_t column = 0; column < width; ++column) {
    std::array<bool, kTimeUses> present{};
    for (double room = cell; room > 0 && (left > 0 || next < goodput.spans.size());) {
      if (left <= 0) left = goodput.spans[next++].seconds;
      const auto use = static_cast<size_t>(goodput.spans[next - 1].use);
      const double taken = std::min(room, left);
      owed.at(use) += taken;
      present.at(use) = present.at(use) || taken > cell * 1e-6;
      left -= taken;
      room -= taken;
    }
    size_t chosen = run_use;
    for (size_t use = 0; use < kTimeUses; ++use) {
      if (present.at(use) && (!present.at(chosen) || owed.at(use) > owed.at(chosen))) chosen = use;
    }
    owed.at(chosen) -= cell;
    if (chosen != run_use && !run.empty()) text += terminal.paint(kTimeLooks.at(run_use).ink, std::exchange(run, ""));
    run_use = chosen;
    run += kTimeLooks.at(chosen).sign;
  }
  return text + terminal.paint(kTimeLooks.at(run_use).ink, run);
}

}  // namespace

std::string goodput_text(const Goodput& goodput, std::string_view indent, const Terminal& terminal) {
  if (goodput.empty()) return "";
  if (goodput.spans.empty())
    return fmt::format("\n{}{}\n", indent, terminal.paint(Ink::dim, "No goodput: " + printable_line(goodput.problem)));
  Table table;
  table.align_right(1);
  table.align_right(2);
  for (size_t use = 0; use < kTimeUses; ++use) {
    const TimeLook& look = kTimeLooks.at(use);
    const double seconds = goodput.seconds.at(use);
    if (seconds < goodput.total() / 2000) continue;
    table.add({fmt::format("{} {}", terminal.paint(look.ink, look.sign), look.label), length_text(seconds),
               share_of_all(seconds, goodput)});
  }
  const size_t width = std::clamp<size_t>(terminal.columns, 24, 76) - 4;
  return fmt::format("\n{0}{1} {2}\n{0}{3}\n{4}", indent, terminal.paint(Ink::bold, "Goodput:"),
                     goodput_headline(goodput), bar_of_cells(goodput, width, terminal), table.render(indent));
}

std::string goodput_html(const Goodput& goodput) {
  if (goodput.empty()) return "";
  if (goodput.spans.empty()) return html::element("p", "No figure, since " + goodput.problem + ".", "muted");
  std::string bar;
  double start = 0;
  for (const auto& [use, seconds] : goodput.spans) {
    bar += fmt::format(R"(<i class="use-{}" style="width:{:.3f}%" title="{} for {}, from {}"></i>)", name_of(use),
                       100 * seconds / goodput.total(), kTimeLooks.at(static_cast<size_t>(use)).label,
                       length_text(seconds), length_text(start));
    start += seconds;
  }
  std::string legend;
  for (size_t use = 0; use < kTimeUses; ++use) {
    const double seconds = goodput.seconds.at(use);
    if (seconds < goodput.total() / 2000) continue;
    legend += fmt::format(R"(<li><i class="use-{}"></i>{} <b>{}</b> <span class="muted">{}</span></li>)",
                          name_of(static_cast<TimeUse>(use)), kTimeLooks.at(use).label, share_of_all(seconds, goodput),
                          length_text(seconds));
  }
  return fmt::format(
      R"(<p>{}</p><div class="time-bar" role="img" aria-label="The job's time, from left to right">{}</div>)"
      R"(<ul class="time-parts">{}</ul>)",
      goodput_headline(goodput), bar, legend);
}

}  // namespace shakedown::report
