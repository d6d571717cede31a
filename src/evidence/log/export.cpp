#include "evidence/log/export.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"
#include "evidence/log/loose_json.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kMostSpoolInMemory = size_t{4} << 20;
// Docker parts a longer line into entries of this size, of which only the last ends in a line break.
constexpr size_t kDockerEntryBytes = 16384;

// Holds the entries' text until their order is known: in a temporary file, once there is much of it.
class Spool {
 public:
  uint64_t size() const { return flushed_ + buffer_.size(); }

  void add(std::string_view bytes) {
    buffer_ += bytes;
    if (buffer_.size() < kMostSpoolInMemory) return;
    if (!file_) file_ = open_file(TempFolder().path() / "entries", O_RDWR | O_CREAT);
    write_all(file_.get(), buffer_, "a temporary file");
    flushed_ += buffer_.size();
    buffer_.clear();
  }

  // What one call of add() was given.
  std::string_view get(uint64_t offset, size_t size) {
    if (offset >= flushed_) return std::string_view(buffer_).substr(offset - flushed_, size);
    if (offset < window_start_ || offset + size > window_start_ + window_.size()) {
      // Reads around the entry, since the next is its neighbour on one side or the other.
      constexpr uint64_t kMargin = 8192;
      window_start_ = offset - std::min(offset, kMargin);
      window_.resize(std::min(flushed_, offset + size + kMargin) - window_start_);
      if (::pread(file_.get(), window_.data(), window_.size(), static_cast<off_t>(window_start_)) < 0) {
        throw_errno("read", "a temporary file", errno);
      }
    }
    return std::string_view(window_).substr(offset - window_start_, size);
  }

 private:
  Fd file_;
  uint64_t flushed_ = 0;
  std::string buffer_;
  std::string window_;
  uint64_t window_start_ = 0;
};

struct ExportEntry {
  int64_t nanoseconds;
  uint64_t offset;
  uint32_t size;
  uint32_t line;
};

// RFC 3339 in UTC. The fraction has as many digits as it needs, so the text itself does not sort.
std::optional<int64_t> nanoseconds_of(std::string_view time) {
  if (time.size() < 19) return std::nullopt;
  const auto day = parse_date(time.substr(0, 10));
  if (!day || time < "1970" || time >= "2200") return std::nullopt;
  int64_t total = 0;
  for (const size_t at : {11, 14, 17}) total = total * 60 + parse_int(time.substr(at, 2)).value_or(0);
  total += std::chrono::duration_cast<std::chrono::seconds>(day->time_since_epoch()).count();
  bool in_fraction = time.substr(19).starts_with('.');
  for (size_t at = 20; at < 29; ++at) {
    in_fraction = in_fraction && at < time.size() && time[at] >= '0' && time[at] <= '9';
    total = total * 10 + (in_fraction ? time[at] - '0' : 0);
  }
  return total;
}

struct EntryFields {
  std::string_view text;
  std::string_view time;
  std::string_view machine;
  bool structured = false;
  bool of_docker = false;

  void take(const JsonScalar& scalar) {
    const std::string_view path = scalar.path;
    if (path == "textPayload" || path == "jsonPayload.message" || path == "jsonPayload.msg" ||
        path == "jsonPayload.MESSAGE" || path == "jsonPayload.log" || path == "log") {
      text = scalar.text;
      of_docker = path == "log";
    } else if (path == "timestamp" || path == "time") {
      time = scalar.text;
    } else if (path == "resource.labels.pod_name" || path == "resource.labels.worker_id" ||
               (machine.empty() && (path == "resource.labels.instance_id" || path == "resource.labels.task_name"))) {
      machine = scalar.text;
    } else if (path.starts_with("jsonPayload.")) {
      structured = true;
    }
  }
};

// A line that was JSON itself arrives parsed, as the payload.
std::string payload_as_line(std::string_view object) {
  const size_t key = object.find("\"jsonPayload\"");
  const size_t start = key == std::string_view::npos ? key : object.find('{', key);
  std::string line;
  if (start == std::string_view::npos) return line;
  JsonSplitter(0, [&](std::string_view payload, int64_t) {
    if (line.empty()) line = payload;
  }).feed(object.substr(start));
  std::erase_if(line, [](char c) { return c == '\n' || c == '\r'; });
  return line;
}

void replay(const std::deque<ExportEntry>& entries, Spool& spool, LineScanner& scanner) {
  for (const ExportEntry& entry : entries) {
    std::string_view record = spool.get(entry.offset, entry.size);
    Prefix prefix;
    for (std::string_view* field : {&prefix.machine, &prefix.time}) {
      *field = record.substr(0, record.find('\n'));
      record.remove_prefix(std::min(field->size() + 1, record.size()));
    }
    scanner.feed_entry(record, entry.line, prefix);
  }
}

}  // namespace

bool is_log_export(std::string_view head) {
  head = trim(head.substr(0, kDockerEntryBytes));
  if (head.starts_with('[')) head = trim(head.substr(1));
  if (!head.starts_with('{')) return false;
  if (head.starts_with("{\"log\":"))
    return contains(head, "\"stream\":") || (head.size() == kDockerEntryBytes && !contains(head, "\n"));
  return contains(head, "\"textPayload\"") || contains(head, "\"jsonPayload\"") || contains(head, "\"insertId\"");
}

int64_t read_log_export(Input& input, LineScanner& scanner) {
  Spool spool;
  std::deque<ExportEntry> entries;
  int64_t damaged_line = 0;
  int64_t nanoseconds = 0;
  std::string line_start;
  JsonSplitter splitter(0, [&](std::string_view object, int64_t line) {
    EntryFields fields;
    const bool whole = walk_json(object, [&](const JsonScalar& scalar) { fields.take(scalar); });
    if (!whole && damaged_line == 0) damaged_line = line;
    std::string text = fields.text.empty() && fields.structured ? payload_as_line(object) : unescape_json(fields.text);
    const bool goes_on = fields.of_docker && text.size() >= kDockerEntryBytes && !text.ends_with('\n');
    if (goes_on && line_start.size() < kMostSpoolInMemory) {
      line_start += text;
      return;
    }
    text.insert(0, std::exchange(line_start, ""));
    if (text.empty()) return;
    nanoseconds = nanoseconds_of(fields.time).value_or(nanoseconds);
    const std::string record = fmt::format("{}\n{}\n{}", fields.machine, fields.time, text);
    entries.push_back({nanoseconds, spool.size(), static_cast<uint32_t>(record.size()), static_cast<uint32_t>(line)});
    spool.add(record);
  });
  for (auto bytes = input.next(); !bytes.empty(); bytes = input.next()) splitter.feed(bytes);
  const int64_t broken_line = splitter.finish();
  if (!line_start.empty() && damaged_line == 0) damaged_line = entries.empty() ? 1 : entries.back().line + 1;

  // In an export that starts with the newest, so do entries of the same moment.
  const bool newest_first = !entries.empty() && entries.front().nanoseconds > entries.back().nanoseconds;
  std::ranges::sort(entries, [&](const ExportEntry& left, const ExportEntry& right) {
    if (left.nanoseconds != right.nanoseconds) return left.nanoseconds < right.nanoseconds;
    return newest_first ? left.offset > right.offset : left.offset < right.offset;
  });
  replay(entries, spool, scanner);
  return damaged_line != 0 ? damaged_line : broken_line;
}

}  // namespace shakedown::evidence
