#include "evidence/log/prefix.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "evidence/log/discovery.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr int kMostPrefixes = 8;

bool is_numeral(char c) { return c >= '0' && c <= '9'; }
bool all_numerals(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_numeral); }

std::optional<int> small_number(std::string_view text) {
  if (!all_numerals(text) || text.size() > 6) return std::nullopt;
  return static_cast<int>(*parse_int(text));
}

bool starts_with_date(std::string_view text) {
  return text.size() >= 19 && text[4] == '-' && text[7] == '-' && all_numerals(text.substr(0, 4));
}

// Drops a prefix of `length` bytes and the one space that follows it.
bool drop(std::string_view& line, size_t length) {
  line.remove_prefix(length);
  if (line.starts_with(' ')) line.remove_prefix(1);
  return true;
}

void add_label(Prefix& prefix, std::string_view label) {
  (prefix.machine.empty() ? prefix.machine : prefix.process) = label;
}

// kubectl --timestamps and GitHub Actions; a container runtime's own file adds "stdout F".
bool strip_timestamp(std::string_view& line, Prefix& prefix) {
  if (!starts_with_date(line) || line[10] != 'T') return false;
  const std::string_view time = line.substr(0, line.find(' '));
  if (time.size() > 40) return false;
  prefix.time = time;
  drop(line, time.size());
  if (line.size() >= 8 && (line.starts_with("stdout ") || line.starts_with("stderr ")) &&
      (line[7] == 'F' || line[7] == 'P')) {
    drop(line, 8);
  }
  return true;
}

// srun --label: " 12: ".
bool strip_task(std::string_view& line, Prefix& prefix) {
  size_t start = 0;
  while (start < 5 && start < line.size() && line[start] == ' ') ++start;
  size_t end = start;
  while (end < line.size() && is_numeral(line[end])) ++end;
  if (end == start || end > 6 || end == line.size() || line[end] != ':' || !prefix.process.empty()) return false;
  if (end + 1 < line.size() && line[end + 1] != ' ') return false;
  // A second number is the program's own.
  if (all_numerals(prefix.machine)) return false;
  add_label(prefix, line.substr(start, end - start));
  return drop(line, end + 1);
}

// "[2026-03-09, 08:16:39 UTC] {xpk.py:274} INFO - ".
bool strip_airflow(std::string_view& line, std::string_view inside, Prefix& prefix) {
  const std::string_view rest = line.substr(inside.size() + 2, 160);
  const size_t brace = rest.starts_with(" {") ? rest.find("} ") : kNowhere;
  const size_t dash = brace == kNowhere ? kNowhere : rest.find(" -", brace);
  if (dash == kNowhere || dash - brace > 10) return false;
  prefix.time = inside;
  drop(line, inside.size() + 2 + dash + 2);
  if (line.starts_with("[base]")) drop(line, 6);
  return true;
}

bool strip_bracketed(std::string_view& line, Prefix& prefix) {
  const size_t close = line.substr(0, 400).find(']');
  if (close == kNowhere) return false;
  const std::string_view inside = line.substr(1, close - 1);
  const std::string_view rest = line.substr(close + 1);
  if (inside.starts_with("pod/")) {
    prefix.machine = inside.substr(4, inside.find('/', 4) - 4);
    return drop(line, close + 1);
  }
  if (rest.starts_with("<std") && rest.size() >= 9 && rest.substr(7, 2) == ">:") {
    add_label(prefix, inside);
    line.remove_prefix(close + 10);
    return true;
  }
  for (const std::string_view role : {"rank", "default", "trainer", "worker"}) {
    if (!inside.starts_with(role) || !all_numerals(inside.substr(role.size())) || !rest.starts_with(':')) continue;
    prefix.process = inside;
    // PyTorch's exception hook adds a space, and torchrun does not: an odd indentation shows the former.
    line.remove_prefix(close + 2);
    if (std::min(line.find_first_not_of(' '), line.size()) % 2 == 1) line.remove_prefix(1);
    return true;
  }
  return starts_with_date(inside) && strip_airflow(line, inside, prefix);
}

// "(TrainWorker pid=44784, ip=192.0.2.10) ".
bool strip_ray(std::string_view& line, Prefix& prefix) {
  const size_t close = line.substr(0, 160).find(')');
  const size_t pid = close == kNowhere ? kNowhere : line.substr(0, close).find("pid=");
  if (pid == kNowhere) return false;
  add_label(prefix, line.substr(pid, close - pid));
  return drop(line, close + 1);
}

// What pdsh puts before a colon, as against "python3:" or "error:".
bool is_machine_name(std::string_view word) {
  if (word.empty() || !is_numeral(word.back())) return false;
  if (is_numeral(word[0])) return std::ranges::count(word, '.') == 3;
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"worker", "node", "host", "ip-", "compute-", "dgx"},
      [&](std::string_view start) { return word.starts_with(start); });
}

// pdsh's "worker-3: ", and NeMo-Run's "name/0 " in front of torchrun's label.
bool strip_name(std::string_view& line, Prefix& prefix) {
  const std::string_view word = line.substr(0, line.substr(0, 64).find(' '));
  if (word.size() < 3 || word.size() >= 64) return false;
  if (word.back() == ':' && prefix.machine.empty() && is_machine_name(word.substr(0, word.size() - 1))) {
    prefix.machine = word.substr(0, word.size() - 1);
    return drop(line, word.size());
  }
  if (!is_numeral(word.back()) || !line.substr(word.size()).starts_with(" [default")) return false;
  const size_t slash = word.rfind('/');
  if (slash == kNowhere) return false;
  add_label(prefix, word.substr(slash + 1));
  return drop(line, word.size());
}

// `gh run view --log` puts the job and the step, with tabs, before the timestamp.
void strip_workflow_columns(std::string_view& line) {
  const std::string_view start = line.substr(0, 200);
  const size_t first = start.find('\t');
  const size_t second = first == kNowhere ? kNowhere : start.find('\t', first + 1);
  if (second == kNowhere) return;
  const std::string_view rest = after_mark(line.substr(second + 1));
  if (starts_with_date(rest) && rest[10] == 'T') line = rest;
}

bool strip_one(std::string_view& line, Prefix& prefix) {
  if (line.empty()) return false;
  const char first = line[0];
  if (first == '[') return strip_bracketed(line, prefix);
  if (first == '(') return strip_ray(line, prefix);
  if (first == ' ') return strip_task(line, prefix);
  if (is_numeral(first) && (strip_timestamp(line, prefix) || strip_task(line, prefix))) return true;
  if (const std::string_view rest = after_mark(line); rest.size() < line.size()) {
    line = rest;
    return true;
  }
  return strip_name(line, prefix);
}

}  // namespace

std::optional<int> Prefix::host() const {
  if (machine.empty() || machine.starts_with("pid=")) return std::nullopt;
  if (const auto number = small_number(machine.substr(machine.rfind(',') + 1))) return number;
  if (const auto number = host_in_name(machine)) return number;
  return machine.starts_with("ip-") ? std::nullopt : small_number(machine.substr(machine.rfind('-') + 1));
}

std::optional<int> Prefix::rank() const {
  if (process.starts_with("rank")) return small_number(process.substr(4));
  for (const std::string_view label : {process, machine}) {
    if (const size_t comma = label.find(','); comma != kNowhere) return small_number(label.substr(comma + 1));
  }
  return std::nullopt;
}

Prefix strip_prefixes(std::string_view& line) {
  Prefix prefix;
  strip_workflow_columns(line);
  for (int count = 0; count < kMostPrefixes && strip_one(line, prefix);) ++count;
  return prefix;
}

}  // namespace shakedown::evidence
