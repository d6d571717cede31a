#include "evidence/table/csv.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "base/unicode.h"

namespace shakedown::evidence {
namespace {

class CsvSplitter {
 public:
  CsvSplitter(std::string_view text, char separator) : text_(text), separator_(separator) {}

  std::vector<CsvRow> rows(size_t most = SIZE_MAX) {
    std::vector<CsvRow> rows;
    bool after_blank = false;
    for (; at_ < text_.size() && rows.size() < most; ++at_, ++line_) {
      CsvRow row{line_, after_blank};
      const std::string_view line = trim(text_.substr(at_, text_.find('\n', at_) - at_));
      row.cells.push_back(cell());
      while (at_ < text_.size() && text_[at_] != '\n') {
        ++at_;
        row.cells.push_back(cell());
      }
      // A line of "" is how a gap in a lone column is written.
      after_blank = line != "\"\"" && std::ranges::all_of(row.cells, &std::string::empty);
      const bool decoration = line.starts_with("```") || (rows.empty() && lower(line).starts_with("sep="));
      if (!after_blank && !decoration) rows.push_back(std::move(row));
    }
    return rows;
  }

  int unclosed_quote_line() const { return unclosed_; }

 private:
  std::string cell() {
    while (at_ < text_.size() && text_[at_] == ' ') ++at_;
    std::string value = at_ < text_.size() && text_[at_] == '"' ? quoted() : "";
    for (; at_ < text_.size() && text_[at_] != separator_ && text_[at_] != '\n'; ++at_) value += text_[at_];
    return std::string(trim(value));
  }

  std::string quoted() {
    const int first_line = line_;
    std::string value;
    for (++at_; at_ < text_.size(); ++at_) {
      if (text_[at_] == '"') {
        ++at_;
        if (at_ == text_.size() || text_[at_] != '"') return value;
      }
      line_ += text_[at_] == '\n';
      value += text_[at_];
    }
    unclosed_ = first_line;
    return value;
  }

  std::string_view text_;
  char separator_;
  size_t at_ = 0;
  int line_ = 1;
  int unclosed_ = 0;
};

constexpr size_t kRowsToSample = 200;

// The share of rows that have the commonest number of cells, other than one.
double regularity(std::string_view text, char separator) {
  const std::vector<CsvRow> rows = CsvSplitter(text, separator).rows(kRowsToSample);
  std::map<size_t, size_t> widths;
  size_t most = 0;
  for (const CsvRow& row : rows) {
    if (row.cells.size() > 1) most = std::max(most, ++widths[row.cells.size()]);
  }
  return rows.empty() ? 0 : static_cast<double>(most) / rows.size();
}

// One name above rows such as 1,25.
bool is_lone_column_with_commas(std::string_view text) {
  const std::vector<CsvRow> rows = CsvSplitter(text, ',').rows(kRowsToSample);
  const auto is_digits = [](const std::string& cell) {
    return !cell.empty() && cell.find_first_not_of("0123456789.-+eE") == std::string::npos;
  };
  const auto first = std::ranges::find_if(rows, [&](const CsvRow& row) { return is_digits(row.cells[0]); });
  if (first == rows.begin() || first == rows.end() || first[-1].cells.size() > 1 || first->after_blank) return false;
  return std::all_of(first, rows.end(), [&](const CsvRow& row) {
    return row.cells.size() == 1 || (row.cells.size() == 2 && std::ranges::all_of(row.cells, is_digits) &&
                                     contains(row.cells[0], ".") + contains(row.cells[1], ".") < 2);
  });
}

char find_separator(std::string_view text) {
  if (text.size() > 4 && lower(text.substr(0, 4)) == "sep=") return text[4];
  // A file that is regular under another separator has its commas in numbers or in text.
  char best = ',';
  double best_score = 0.8 * regularity(text, ',');
  for (const char separator : {'\t', ';', '|'}) {
    if (const double score = regularity(text, separator); score > best_score) {
      best = separator;
      best_score = score;
    }
  }
  if (best_score < 0.25) return regularity(text, ' ') == 1 ? ' ' : '\n';
  return best == ',' && is_lone_column_with_commas(text) ? '\n' : best;
}

}  // namespace

CsvText split_csv(std::string_view bytes, std::string_view file) {
  const std::string text =
      replace_all(replace_all(without_marks(decode_text(bytes, Legacy::latin1)), "\r\n", "\n"), "\r", "\n");
  CsvText csv{find_separator(text)};
  CsvSplitter splitter(text, csv.separator);
  csv.rows = splitter.rows();
  if (const int line = splitter.unclosed_quote_line()) {
    reject("{}:{}: a quote opens here and is never closed; close it, or save the file again as CSV", file, line);
  }
  return csv;
}

}  // namespace shakedown::evidence
