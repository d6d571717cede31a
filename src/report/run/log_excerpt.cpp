#include "report/run/log_excerpt.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "report/open_below.h"

namespace shakedown::report {
namespace {

constexpr size_t kLongestLogLine = 2000;
constexpr size_t kLineMarkupBytes = 32;
constexpr size_t kLeastWindow = size_t{16} << 10;
constexpr size_t kScanBlock = size_t{256} << 10;
// Numbering the last lines takes a pass over the whole log.
constexpr uint64_t kMostBytesToNumber = uint64_t{256} << 20;

std::string without_middle(std::string_view line) {
  if (line.size() <= kLongestLogLine) return std::string(line);
  const auto character_start = [&](size_t at) {
    for (int i = 0; i < 3 && (static_cast<unsigned char>(line[at]) & 0xC0) == 0x80; ++i) --at;
    return at;
  };
  const size_t from = character_start(kLongestLogLine * 3 / 4);
  const size_t to = character_start(line.size() - kLongestLogLine / 4);
  return fmt::format("{} […] {}", line.substr(0, from), line.substr(to));
}

size_t bytes_on_page(std::string_view text) {
  size_t bytes = kLineMarkupBytes;
  for (const char c : text) {
    const bool is_markup = c == '<' || c == '>' || c == '&' || c == '"' || c == '\'';
    bytes += is_markup ? 6 : c >= ' ' && c <= '~' ? 1 : 3;
  }
  return bytes;
}

// The start of a line, or the end of the log.
struct LinePlace {
  uint64_t offset = 0;
  int64_t number = 0;  // of the line that starts here, or would; 0: unknown
};

class ExcerptReader {
 public:
  ExcerptReader(int fd, uint64_t size) : fd_(fd), size_(size) {}

  // Goes on from `from` to that line. Past the last line, returns the end of the log.
  LinePlace find_line(LinePlace from, int64_t number) const {
    bool line_is_open = false;
    while (from.number < number && from.offset < size_) {
      const std::string block = read(from.offset, kScanBlock);
      if (block.empty()) return {size_, 0};
      size_t used = 0;
      while (from.number < number && used < block.size()) {
        const size_t newline = block.find('\n', used);
        line_is_open = newline == std::string::npos;
        used = line_is_open ? block.size() : newline + 1;
        if (!line_is_open) ++from.number;
      }
      from.offset += used;
    }
    return {from.offset, from.number + (line_is_open ? 1 : 0)};
  }

  // Takes at least one line. Returns whether it reached the end of the log.
  bool take_from(LinePlace place, size_t budget) {
    const std::string window = read(place.offset, std::max(budget, kLeastWindow));
    size_t start = 0;
    for (size_t spent = 0; start < window.size() && (start == 0 || spent < budget); ++place.number) {
      const size_t newline = std::min(window.find('\n', start), window.size());
      if (newline == window.size() && start > 0 && place.offset + newline < size_) break;
      const size_t end = std::min(newline + 1, window.size());
      spent += keep({place.offset + start, place.number}, std::string_view(window).substr(start, end - start));
      start = end;
    }
    return place.offset + start >= size_;
  }

  void take_before(LinePlace place, size_t budget) {
    const uint64_t first = place.offset - std::min<uint64_t>(place.offset, std::max(budget, kLeastWindow));
    const std::string window = read(first, place.offset - first);
    for (size_t end = window.size(), spent = 0; end > 0 && spent < budget;) {
      const size_t start = end < 2 ? 0 : window.rfind('\n', end - 2) + 1;
      if (start == 0 && first > 0 && end < window.size()) break;
      place.number = std::max<int64_t>(place.number - 1, 0);
      spent += keep({first + start, place.number}, std::string_view(window).substr(start, end - start));
      end = start;
    }
  }

  void forget() { lines_.clear(); }

  LogExcerpt finish(const std::set<int64_t>& cited) {
    LogExcerpt excerpt{size_, {}};
    uint64_t reached = 0;
    int64_t last_number = 0;
    for (auto& [offset, kept] : lines_) {
      kept.line.bytes_skipped = offset - std::min(offset, reached);
      // Two parts of one huge line have the same number.
      kept.line.cited = kept.line.number != last_number && cited.contains(kept.line.number);
      reached = std::max(reached, kept.end);
      last_number = kept.line.number;
      excerpt.lines.push_back(std::move(kept.line));
    }
    return excerpt;
  }

 private:
  struct Kept {
    uint64_t end = 0;
    ExcerptLine line;
  };

  std::string read(uint64_t offset, size_t most) const {
    std::string bytes(std::min<uint64_t>(most, size_ - offset), '\0');
    bytes.resize(std::max<ssize_t>(0, pread(fd_, bytes.data(), bytes.size(), static_cast<off_t>(offset))));
    return bytes;
  }

  // Returns the cost of the line.
  size_t keep(LinePlace place, std::string_view bytes) {
    Kept& kept = lines_[place.offset];
    kept.end = place.offset + bytes.size();
    if (bytes.ends_with('\n')) bytes.remove_suffix(1);
    if (place.number > 0) kept.line.number = place.number;
    kept.line.text = without_middle(bytes);
    return bytes_on_page(kept.line.text);
  }

  int fd_;
  uint64_t size_;
  std::map<uint64_t, Kept> lines_;  // by offset
};

}  // namespace

std::optional<LogExcerpt> read_log_excerpt(const fs::path& folder, const fs::path& path, const std::set<int64_t>& cited,
                                           size_t budget) {
  const Fd file = open_below(folder, path.native(), S_IFREG);
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return std::nullopt;
  const auto size = static_cast<uint64_t>(status.st_size);
  ExcerptReader reader(file.get(), size);
  LinePlace place{0, 1};
  if (size <= budget && reader.take_from(place, budget)) return reader.finish(cited);

  reader.forget();
  const size_t share = budget / (cited.empty() ? 3 : 5);
  reader.take_from(place, share);
  for (const int64_t number : cited) {
    place = reader.find_line(place, number);
    if (place.offset >= size) break;
    reader.take_before(place, share / cited.size());
    reader.take_from(place, share / cited.size());
  }
  const bool countable = size - place.offset <= kMostBytesToNumber;
  reader.take_before(countable ? reader.find_line(place, INT64_MAX) : LinePlace{size, 0},
                     std::max<size_t>(2 * share, 1));
  return reader.finish(cited);
}

}  // namespace shakedown::report
