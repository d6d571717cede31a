// The parts of terminal output: colour, tables and small charts.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::report {

// Takes a report piece by piece, so that a large one is never in memory whole.
using Sink = std::function<void(std::string_view)>;

enum class Ink { bold, dim, red, green, yellow, blue, magenta };

struct Terminal {
  bool interactive = false;
  bool colour = false;
  size_t columns = 120;
  size_t rows = 40;

  // Honours NO_COLOR and TERM=dumb.
  static Terminal of(int fd);
  std::string paint(Ink ink, std::string_view text) const;
};

// Columns two spaces apart. Cells may be painted; text from outside must have been through printable_line.
class Table {
 public:
  void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  void align_right(size_t column) { right_.push_back(column); }
  std::string render(std::string_view indent = "") const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<size_t> right_;
};

// A row of at most `width` bars; "!" marks a non-finite value.
std::string sparkline(std::span<const double> values, size_t width = 24);

}  // namespace shakedown::report
