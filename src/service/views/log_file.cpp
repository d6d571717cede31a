#include "service/views/log_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "model/records.h"
#include "protocol/attempt.h"
#include "service/views/job_files.h"
#include "service/views/parts.h"

namespace shakedown::service::views {
namespace {

constexpr size_t kWindowLines = 1000;
constexpr size_t kLogBlock = size_t{256} << 10;
// Numbering a line takes a pass over all before it.
constexpr uint64_t kMostBytesToNumber = uint64_t{32} << 20;
constexpr uint64_t kMostBytesToSearch = uint64_t{64} << 20;
constexpr size_t kMostMatches = 200;
constexpr size_t kBytesAroundMatch = 200;
constexpr size_t kNowhere = std::string_view::npos;

LogPlace moved_past(LogPlace place, std::string_view bytes) {
  place.offset += bytes.size();
  if (place.number) *place.number += std::ranges::count(bytes, '\n');
  return place;
}

std::string folded(std::string_view bytes) {
  std::string text(bytes);
  for (char& c : text) c = static_cast<char>(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
  return text;
}

size_t find_bytes(std::string_view text, std::string_view wanted, size_t from) {
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found == nullptr ? kNowhere : static_cast<const char*>(found) - text.data();
}

}  // namespace

LogFile::LogFile(Fd file, size_t window_bytes) : file_(std::move(file)), window_bytes_(window_bytes) {
  struct stat facts{};
  if (file_ && fstat(file_.get(), &facts) == 0) size_ = facts.st_size;
}

LogFile::LogFile(const fs::path& job_folder, int attempt, int host, size_t window_bytes)
    : LogFile(open_job_file(job_folder, (attempt_folder("", attempt) / protocol::log_name(host)).native()),
              window_bytes) {}

std::string LogFile::read(uint64_t offset, uint64_t most) const {
  std::string bytes(std::min(most, size_ - std::min(offset, size_)), '\0');
  size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t count =
        pread(file_.get(), bytes.data() + filled, bytes.size() - filled, static_cast<off_t>(offset + filled));
    if (count < 0 && errno != EINTR) throw_errno("read", "a log", errno);
    if (count == 0) break;
    filled += std::max<ssize_t>(count, 0);
  }
  bytes.resize(filled);
  return bytes;
}

LogPlace LogFile::numbered(LogPlace place) const {
  if (place.offset > size_) place = {size_};
  if (place.number || place.offset > kMostBytesToNumber) return place;
  LogPlace counted{0, 1};
  for (uint64_t at = 0; at < place.offset; at += kLogBlock)
    counted = moved_past(counted, read(at, std::min<uint64_t>(kLogBlock, place.offset - at)));
  return {place.offset, counted.number};
}

LogPlace LogFile::step_back(LogPlace end, size_t bytes, size_t lines) const {
  const uint64_t first = end.offset - std::min<uint64_t>(bytes, end.offset);
  const std::string text = read(first, end.offset - first);
  // Where no line starts within reach, a piece of a line has to do.
  size_t start = 0;
  for (size_t after = text.size(); lines > 0 && after > 0; --lines) {
    const size_t newline = after < 2 ? kNowhere : text.rfind('\n', after - 2);
    if (newline == kNowhere && first > 0) break;
    start = after = newline + 1;
  }
  const auto passed = std::ranges::count(std::string_view(text).substr(start), '\n');
  return {first + start, end.number ? std::optional(*end.number - passed) : std::nullopt};
}

LogWindow LogFile::lines_between(LogPlace start, uint64_t end, bool to_the_byte) const {
  const std::string bytes = read(start.offset, end - start.offset);
  const bool reaches_end = start.offset + bytes.size() >= size_;
  LogWindow window{start, start};
  std::string_view rest = bytes;
  for (size_t newline = 0; window.lines.size() < kWindowLines && (newline = rest.find('\n')) != kNowhere;) {
    window.lines.push_back({window.next, printable(rest.substr(0, newline))});
    window.next = moved_past(window.next, rest.substr(0, newline + 1));
    rest.remove_prefix(newline + 1);
  }
  const bool full = window.lines.size() == kWindowLines;
  window.at_end = reaches_end && (rest.empty() || !full);
  if (rest.empty() || full || (!reaches_end && !to_the_byte && !window.lines.empty())) return window;
  window.lines.push_back({window.next, printable(rest)});
  if (!reaches_end) window.next = moved_past(window.next, rest);  // a line longer than the window
  return window;
}

LogWindow LogFile::from(LogPlace start) const {
  start = numbered(start);
  return lines_between(start, start.offset + window_bytes_, false);
}

LogWindow LogFile::before(LogPlace end) const {
  end = numbered(end);
  return lines_between(step_back(end, window_bytes_, kWindowLines), end.offset, true);
}

LogWindow LogFile::around(LogPlace middle) const {
  return from(step_back(numbered(middle), window_bytes_ / 4, kWindowLines / 4));
}

LogPlace LogFile::find_line(int64_t number) const {
  LogPlace place{0, 1};
  while (*place.number < number) {
    const std::string block = read(place.offset, kLogBlock);
    if (block.empty()) break;
    size_t used = 0;
    for (size_t newline = 0; *place.number < number && (newline = block.find('\n', used)) != kNowhere; ++*place.number)
      used = newline + 1;
    place.offset += *place.number < number ? block.size() : used;
  }
  return place;
}

LogWindow LogFile::search(std::string_view text, LogPlace start) const {
  const std::string wanted = folded(text);
  LogWindow found{numbered(start)};
  LogPlace& place = found.next = found.start;
  while (!found.at_end && place.offset - found.start.offset < kMostBytesToSearch) {
    const std::string whole = read(place.offset, kLogBlock);
    const bool last = whole.size() < kLogBlock || place.offset + whole.size() >= size_;
    const size_t whole_lines = last ? whole.size() : whole.rfind('\n') + 1;
    const std::string_view block = std::string_view(whole).substr(0, whole_lines > 0 ? whole_lines : kNowhere);
    const std::string haystack = folded(block);
    size_t used = 0;
    for (size_t hit = 0; (hit = find_bytes(haystack, wanted, used)) != kNowhere;) {
      const size_t line = std::max(used, block.rfind('\n', hit) + 1);
      const size_t end = std::min(block.find('\n', hit), block.size());
      place = moved_past(place, block.substr(used, line - used));
      if (found.lines.size() == kMostMatches) return found;
      const size_t first = std::max(line, hit - std::min(hit, kBytesAroundMatch));
      const size_t stop = std::min(end, hit + wanted.size() + kBytesAroundMatch);
      found.lines.push_back(
          {place, (first > line ? "…" : "") + printable(block.substr(first, stop - first)) + (stop < end ? "…" : "")});
      used = std::min(end + 1, block.size());
      place = moved_past(place, block.substr(line, used - line));
    }
    // In a line longer than a block, a match may lie across the cut.
    const size_t overlap = whole_lines == 0 && !last ? std::min(block.size() - used, wanted.size() - 1) : 0;
    place = moved_past(place, block.substr(used, block.size() - used - overlap));
    found.at_end = last;
  }
  return found;
}

Json LogFile::json(const LogWindow& window) const {
  const auto place_json = [](const LogPlace& place) {
    Json json = roomy_object(3);
    json["offset"] = place.offset;
    json["number"] = place.number;
    return json;
  };
  Json json = roomy_object(7);
  json["exists"] = exists();
  json["size"] = size_;
  json["start"] = place_json(window.start);
  json["next"] = place_json(window.next);
  json["at_end"] = window.at_end;
  Json& lines = json["lines"] = Json::array();
  for (const LogLine& line : window.lines) lines.emplace_back(place_json(line.place))["text"] = line.text;
  return json;
}

}  // namespace shakedown::service::views
