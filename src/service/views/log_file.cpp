#include "service/views/log_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/unicode.h"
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
constexpr size_t kCharactersAroundMatch = 200;
// In a line longer than a block, a match may lie across the cut.
constexpr size_t kBlockOverlap = 8192;
constexpr size_t kNowhere = std::string_view::npos;

LogPlace moved_past(LogPlace place, std::string_view bytes) {
  place.offset += bytes.size();
  if (place.number) *place.number += std::ranges::count(bytes, '\n');
  return place;
}

char ascii_lower(char c) { return static_cast<char>(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c); }

// The text as the page shows it, but with no case: a character for each character, and a line for each line.
std::string folded(std::string_view bytes) {
  unsigned char special = 0;  // found with no branch, since most logs have none
  for (const char c : bytes) special |= static_cast<unsigned char>((c < ' ' || c > '~') && c != '\n' && c != '\t');
  std::string text = special != 0 ? printable(bytes) : std::string(bytes);
  std::ranges::transform(text, text.begin(), ascii_lower);
  if (special == 0) return text;
  std::string result;
  result.reserve(text.size());
  for (std::string_view rest = text; !rest.empty();) {
    const size_t ascii = std::ranges::find_if(rest, [](unsigned char c) { return c > 0x7F; }) - rest.begin();
    result += rest.substr(0, ascii);
    const Character next = first_character(rest.substr(ascii));
    if (next.length > 0) append_character(result, without_case(next.code));
    rest.remove_prefix(ascii + next.length);
  }
  return result;
}

bool starts_a_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; }

size_t characters_in(std::string_view text) { return std::ranges::count_if(text, starts_a_character); }

// The match with what is near it. `start` and `length` count characters.
std::string around_match(std::string_view line, size_t start, size_t length) {
  std::string near;
  size_t seen = 0;
  for (const char c : line) {
    seen += starts_a_character(c) ? 1 : 0;
    if (seen > start + length + kCharactersAroundMatch) return near + "…";
    if (seen + kCharactersAroundMatch > start) {
      near += c;
    } else {
      near = "…";
    }
  }
  return near;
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

bool LogFile::is_text() const { return read(0, 4096).find('\0') == kNowhere; }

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

LogPlace LogFile::find_line(int64_t number, LogPlace place) const {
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
  if (wanted.empty()) reject("the text to search for has nothing that a log would show");
  LogWindow found{numbered(start)};
  LogPlace& place = found.next = found.start;
  while (!found.at_end && place.offset - found.start.offset < kMostBytesToSearch) {
    const std::string whole = read(place.offset, kLogBlock);
    const bool last = whole.size() < kLogBlock || place.offset + whole.size() >= size_;
    const size_t whole_lines = last ? whole.size() : whole.rfind('\n') + 1;
    const std::string_view block = std::string_view(whole).substr(0, whole_lines > 0 ? whole_lines : kNowhere);
    const std::string folded_block = folded(block);
    const std::string_view haystack = folded_block;
    const LogPlace block_start = place;
    size_t used = 0;  // of the block
    for (size_t from = 0, hit = 0; (hit = find_bytes(haystack, wanted, from)) != kNowhere;) {
      const size_t folded_line = std::max(from, haystack.rfind('\n', hit) + 1);
      size_t line = used;
      for (auto skip = std::ranges::count(haystack.substr(from, folded_line - from), '\n'); skip > 0; --skip)
        line = block.find('\n', line) + 1;
      place = moved_past(place, block.substr(used, line - used));
      if (found.lines.size() == kMostMatches) return found;
      const size_t end = std::min(block.find('\n', line), block.size());
      found.lines.push_back(
          {place, around_match(printable(block.substr(line, end - line)),
                               characters_in(haystack.substr(folded_line, hit - folded_line)), characters_in(wanted))});
      used = std::min(end + 1, block.size());
      place = moved_past(place, block.substr(line, used - line));
      from = std::min(haystack.find('\n', hit), haystack.size() - 1) + 1;
    }
    // A line with no end yet is searched again when the log has grown.
    const size_t done = last                          ? block.rfind('\n') + 1
                        : whole_lines > 0 || used > 0 ? block.size()
                                                      : block.size() - kBlockOverlap;
    place = moved_past(block_start, block.substr(0, done));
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
  json["is_text"] = is_text();
  json["size"] = size_;
  json["start"] = place_json(window.start);
  json["next"] = place_json(window.next);
  json["at_end"] = window.at_end;
  Json& lines = json["lines"] = Json::array();
  for (const LogLine& line : window.lines) lines.emplace_back(place_json(line.place))["text"] = line.text;
  return json;
}

}  // namespace shakedown::service::views
