#include "report/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/escape.h"
#include "base/process.h"

namespace shakedown::report {

Terminal Terminal::of(int fd) {
  Terminal terminal;
  terminal.interactive = isatty(fd) != 0 && get_env("TERM") != "dumb";
  terminal.colour = terminal.interactive && get_env("NO_COLOR").value_or("").empty();
  winsize size{};
  if (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0) {
    terminal.columns = size.ws_col;
    terminal.rows = size.ws_row;
  }
  return terminal;
}

std::string Terminal::paint(Ink ink, std::string_view text) const {
  constexpr std::array kCodes = {1, 2, 31, 32, 33, 34, 35};
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(ink)], text) : std::string(text);
}

std::string Table::render(std::string_view indent) const {
  std::vector<size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    text += indent;
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t padding = widths[i] - display_width(row[i]);
      const size_t before = std::ranges::count(right_, i) > 0 ? padding : 0;
      text.append(before, ' ').append(row[i]).append(padding - before + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string sparkline(std::span<const double> values, size_t width) {
  constexpr std::array kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const size_t count = std::min(width, values.size());
  std::vector<double> heights(count);
  double low = INFINITY;
  double high = -INFINITY;
  for (size_t i = 0; i < count; ++i) {
    const size_t first = i * values.size() / count;
    const auto part = values.subspan(first, (i + 1) * values.size() / count - first);
    double mean = 0;
    for (const double value : part) mean += value / static_cast<double>(part.size());
    // The mean itself would hide a spike.
    heights[i] =
        std::isfinite(mean) ? std::ranges::max(part, {}, [&](double value) { return std::abs(value - mean); }) : mean;
    if (!std::isfinite(mean)) continue;
    low = std::min(low, heights[i]);
    high = std::max(high, heights[i]);
  }
  std::string text;
  for (const double height : heights) {
    // Halved, so that the range cannot overflow.
    const double share = high / 2 > low / 2 ? (height / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
    text += std::isfinite(height) ? kBars[static_cast<size_t>(std::lround(share * (kBars.size() - 1)))] : "!";
  }
  return text;
}

}  // namespace shakedown::report
