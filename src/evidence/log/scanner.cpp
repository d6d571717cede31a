#include "evidence/log/scanner.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/text.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kAbsent = std::string_view::npos;
constexpr size_t kMostPrefixBytes = 300;
constexpr size_t kMostLastLineBytes = 500;
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

size_t find_last_byte(std::string_view bytes, char byte) {
  const void* found = bytes.empty() ? nullptr : ::memrchr(bytes.data(), byte, bytes.size());
  return found == nullptr ? kAbsent : static_cast<const char*>(found) - bytes.data();
}

// The position after the last line break; 0 if there is none.
size_t after_last_break(std::string_view bytes, bool has_returns = true) {
  const size_t start = find_last_byte(bytes, '\n') + 1;
  return has_returns ? start + (find_last_byte(bytes.substr(start), '\r') + 1) : start;
}

// The position of the first line break from `from` on, or else the size.
size_t next_break(std::string_view bytes, size_t from, bool has_returns = true) {
  if (!has_returns) return std::min(bytes.find('\n', from), bytes.size());
  // A little at a time, or each of a million returns would cost a search for a newline that is far off.
  constexpr size_t kWindow = 256;
  for (; from < bytes.size(); from += kWindow) {
    const std::string_view window = bytes.substr(from, kWindow);
    const size_t found = std::min(window.find('\n'), window.find('\r'));
    if (found != kAbsent) return from + found;
  }
  return bytes.size();
}

// Of the colour, cursor, title or link sequence that `bytes` starts with. None reaches past a line break.
size_t terminal_sequence_length(std::string_view bytes) {
  const auto within = [&](size_t at, char low, char high) {
    return at < bytes.size() && bytes[at] >= low && bytes[at] <= high;
  };
  size_t end = 2;
  if (within(1, '[', '[')) {
    while (within(end, 0x20, 0x3F)) ++end;
    return end + within(end, 0x40, 0x7E);
  }
  if (within(1, ']', ']')) {
    while (within(end, 0x20, 0x7E)) ++end;
    return end + within(end, '\a', '\a');
  }
  if (within(1, '(', ')')) return end + within(end, 0x30, 0x7E);
  return within(1, '\\', '\\') ? 2 : 1;
}

std::string without_terminal_sequences(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (size_t at = bytes.find('\x1b'); at != kAbsent; at = bytes.find('\x1b')) {
    text += bytes.substr(0, at);
    bytes.remove_prefix(at + terminal_sequence_length(bytes.substr(at)));
  }
  return text += bytes;
}

bool is_blank(std::string_view text) { return text.find_first_not_of(" \t") == kAbsent; }

void inherit(Prefix& prefix, const Prefix& outer) {
  if (!outer.machine.empty()) {
    if (prefix.process.empty() && prefix.machine != outer.machine) prefix.process = prefix.machine;
    prefix.machine = outer.machine;
  }
  if (prefix.process.empty()) prefix.process = outer.process;
  if (prefix.time.empty()) prefix.time = outer.time;
}

}  // namespace

std::vector<uint32_t> LiteralFilter::literals_in(std::string_view line) const {
  std::vector<Hit> hits;
  find(line, hits);
  std::vector<uint32_t> literals;
  for (const Hit& hit : hits) {
    if (std::ranges::find(literals, hit.literal) == literals.end()) literals.push_back(hit.literal);
  }
  return literals;
}

size_t count_newlines(std::string_view bytes) {
  using Lanes = signed char __attribute__((vector_size(16)));
  constexpr size_t kStride = 4 * sizeof(Lanes);
  const auto newlines_at = [&](size_t lane) {
    Lanes lanes;
    std::memcpy(&lanes, bytes.data() + lane * sizeof lanes, sizeof lanes);
    return lanes == '\n';
  };
  size_t count = 0;
  while (bytes.size() >= kStride) {
    Lanes sums{};
    // A lane counts to 127.
    for (int round = 0; round < 31 && bytes.size() >= kStride; ++round, bytes.remove_prefix(kStride)) {
      sums -= (newlines_at(0) + newlines_at(1)) + (newlines_at(2) + newlines_at(3));
    }
    for (size_t lane = 0; lane < sizeof sums; ++lane) count += sums[lane];
  }
  return count + std::ranges::count(bytes, '\n');
}

void LineScanner::skim(const LiteralFilter& gate, std::function<size_t(std::string_view)> length) {
  gate_ = &gate;
  skimmed_length_ = std::move(length);
}

void LineScanner::feed(std::string_view bytes) {
  if (tap_) tap_(bytes, number_, entry_prefix_);
  const size_t skimmed = gate_ != nullptr ? skimmed_length_(bytes) : 0;
  skimming_ = true;
  feed_blocks(bytes.substr(0, skimmed));
  skimming_ = false;
  feed_blocks(bytes.substr(skimmed));
}

void LineScanner::feed_blocks(std::string_view bytes) {
  // No line inside a block can then be too long.
  for (size_t at = 0; at < bytes.size(); at += kMostLineBytes) feed_block(bytes.substr(at, kMostLineBytes));
}

void LineScanner::feed_block(std::string_view bytes) {
  const size_t end = after_last_break(bytes);
  size_t start = 0;
  if (end > 0 && !unfinished_.empty()) {
    start = next_break(bytes, 0);
    hold(bytes.substr(0, start));
    unfinished_ += bytes[start++];
    scan(unfinished_, false);
    in_long_line_ = false;
    unfinished_.clear();
    if (unfinished_.capacity() > kLineOverlap) unfinished_.shrink_to_fit();
  }
  if (end > start) scan(bytes.substr(start, end - start), false);
  hold(bytes.substr(end));
}

void LineScanner::hold(std::string_view bytes) {
  while (unfinished_.size() + bytes.size() > longest_line_) {
    in_long_line_ = true;
    const size_t room = longest_line_ - unfinished_.size();
    unfinished_ += bytes.substr(0, room);
    bytes.remove_prefix(room);
    scan(unfinished_, true);
    unfinished_.erase(0, longest_line_ - kLineOverlap);
  }
  unfinished_ += bytes;
}

void LineScanner::feed_entry(std::string_view text, int64_t number, const Prefix& prefix) {
  entry_prefix_ = &prefix;
  number_ = number;
  feed(text);
  if (!text.ends_with('\n')) feed("\n");
  entry_prefix_ = nullptr;
  inside_line_ = true;  // so that finish() leaves the number as it is
  line_start_.clear();
}

void LineScanner::finish() {
  if (!unfinished_.empty()) scan(unfinished_, true);
  unfinished_ = std::string();
  if (!std::exchange(inside_line_, true)) --number_;
}

void LineScanner::scan(std::string_view block, bool cut) {
  std::string cleaned;
  // Before the search, since a colour can change in the middle of a literal.
  if (block.find('\x1b') != kAbsent) block = cleaned = without_terminal_sequences(block);
  // A log that was copied from a web page or a chat has them.
  if (block.find(kNoBreakSpace) != kAbsent) block = cleaned = replace_all(block, kNoBreakSpace, " ");
  if (const size_t zero = block.find('\0'); zero != kAbsent) {
    if (binary_line_ == 0) binary_line_ = number_ + static_cast<int64_t>(count_newlines(block.substr(0, zero)));
    // What follows a hole is not the rest of the line before it.
    cleaned = std::string(block);
    std::ranges::replace(cleaned, '\0', '\r');
    block = cleaned;
  }
  const bool has_returns = block.find('\r') != kAbsent;
  std::vector<LiteralFilter::Hit> hits;
  (skimming_ ? gate_ : filter_)->find(block, hits);
  const bool every_line = filter_->every_line();
  std::vector<uint32_t> literals;
  size_t done = 0;
  for (auto hit = hits.begin(); done < block.size();) {
    const bool wanted = every_line || follow_ > 0;
    if (!wanted && hit == hits.end()) break;
    const size_t start = wanted ? done : done + after_last_break(block.substr(done, hit->end - done), has_returns);
    const size_t end = next_break(block, start, has_returns);
    for (literals.clear(); hit != hits.end() && hit->end <= end; ++hit) {
      if (std::ranges::find(literals, hit->literal) == literals.end()) literals.push_back(hit->literal);
    }
    if (skimming_) literals = filter_->literals_in(block.substr(start, end - start));
    pass(block.substr(done, start - done));
    hand_over(block.substr(start, end - start), literals, cut && end == block.size());
    done = std::min(end + 1, block.size());
    if (end < block.size() && block[end] == '\n') {
      number_ += entry_prefix_ == nullptr;
      inside_line_ = false;
    } else {
      pass(block.substr(start, done - start));
    }
  }
  pass(block.substr(done));
  remember_last_line(block);
}

void LineScanner::hand_over(std::string_view whole, std::span<const uint32_t> literals, bool cut) {
  Line line{.text = whole, .whole = whole, .number = number_, .literals = literals, .cut = cut, .piece = in_long_line_};
  line.prefix = strip_prefixes(line.text);
  if (is_blank(line.text)) return;
  if (inside_line_ && line.prefix.machine.empty()) {
    std::string_view start = line_start_;
    inherit(line.prefix, strip_prefixes(start));
  }
  if (entry_prefix_ != nullptr) inherit(line.prefix, *entry_prefix_);
  follow_ -= follow_ > 0;
  handler_(line);
}

// Keeps count of the lines in bytes that are behind us.
void LineScanner::pass(std::string_view bytes) {
  if (bytes.empty()) return;
  if (const size_t newline = find_last_byte(bytes, '\n'); newline != kAbsent) {
    if (entry_prefix_ == nullptr) number_ += static_cast<int64_t>(count_newlines(bytes));
    inside_line_ = false;
    bytes.remove_prefix(newline + 1);
  }
  if (bytes.empty() || std::exchange(inside_line_, true)) return;
  line_start_ = bytes.substr(0, std::min(bytes.find('\r'), kMostPrefixBytes));
}

void LineScanner::remember_last_line(std::string_view block) {
  const size_t last = block.find_last_not_of(" \t\r\n");
  if (last == kAbsent) return;
  const size_t start = after_last_break(block.substr(0, last));
  last_line_ = block.substr(start, std::min(last + 1 - start, kMostLastLineBytes));
  last_number_ = number_ - (entry_prefix_ != nullptr ? 0 : static_cast<int64_t>(count_newlines(block.substr(last))));
}

void LineScanner::last_line(const Handler& handler) const {
  if (last_line_.empty()) return;
  Line line{.text = last_line_, .whole = last_line_, .number = last_number_};
  line.prefix = strip_prefixes(line.text);
  handler(line);
}

}  // namespace shakedown::evidence
