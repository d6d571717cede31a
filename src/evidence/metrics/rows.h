// A row is what one line or record says about one step. The readers make them.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "evidence/metrics/formats.h"
#include "evidence/metrics/series.h"

namespace shakedown::evidence {

inline constexpr size_t kMostCitedBytes = 400;

struct Reading {
  MetricId metric = 0;
  double value = 0;
};

struct Row {
  enum class Kind : uint8_t { step, first_of_table, summary };

  WriterId writer = 0;
  uint32_t file = 0;
  int64_t step = 0;
  int64_t line = 0;
  Reach reach = Reach::none;
  Kind kind = Kind::step;
  bool counted = false;     // `step` is the number of rows before it
  bool non_finite = false;  // the line says so, without giving the loss
  uint16_t text_size = 0;
  uint32_t text_start = 0;
  uint32_t reading_start = 0;
  uint32_t reading_count = 0;
};

// Rows with their readings and texts.
struct RowBlock {
  std::vector<Row> rows;
  std::vector<Reading> readings;
  std::string text;

  std::span<const Reading> readings_of(const Row& row) const {
    return std::span(readings).subspan(row.reading_start, row.reading_count);
  }
};

// A citation of a row.
struct RowMark {
  const Row* row = nullptr;  // until it is settled
  uint32_t file = 0;
  int64_t line = 0;
  std::string text;
};

// Moves marks from row to row, and copies a row's text only if it is still the one cited when its block ends.
class RowMarker {
 public:
  void begin_block(std::string_view text) { text_ = text; }
  void mark(RowMark& mark, const Row& row) {
    if (std::exchange(mark.row, &row) == nullptr) open_.push_back(&mark);
  }
  // Of a copy that must outlast the block, or of all that were marked.
  void settle(RowMark& mark) const {
    const Row* row = std::exchange(mark.row, nullptr);
    if (row == nullptr) return;
    mark.file = row->file;
    mark.line = row->line;
    mark.text = text_.substr(row->text_start, row->text_size);
  }
  void end_block() {
    for (RowMark* mark : open_) settle(*mark);
    open_.clear();
  }

 private:
  std::string_view text_;
  std::vector<RowMark*> open_;
};

}  // namespace shakedown::evidence
