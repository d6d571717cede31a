#include "protocol/disruption.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "protocol/posix.h"

namespace shakedown::protocol {
namespace {

// In the order of their kinds.
constexpr auto kOrderWords = std::to_array<std::string_view>({"hold", "strike", "halt", "again", "end", "pick"});
constexpr auto kMarkWords =
    std::to_array<std::string_view>({"holding", "sending", "stopped", "starting `run` again", "no process matches"});
constexpr std::string_view kInterruptionMark = "shakedown: interruption ";

constexpr auto kSignalNames = std::to_array<std::pair<std::string_view, int>>(
    {{"SIGABRT", SIGABRT}, {"SIGALRM", SIGALRM}, {"SIGBUS", SIGBUS},   {"SIGFPE", SIGFPE},   {"SIGHUP", SIGHUP},
     {"SIGILL", SIGILL},   {"SIGINT", SIGINT},   {"SIGKILL", SIGKILL}, {"SIGPIPE", SIGPIPE}, {"SIGPWR", SIGPWR},
     {"SIGQUIT", SIGQUIT}, {"SIGSEGV", SIGSEGV}, {"SIGSTOP", SIGSTOP}, {"SIGSYS", SIGSYS},   {"SIGTERM", SIGTERM},
     {"SIGTRAP", SIGTRAP}, {"SIGUSR1", SIGUSR1}, {"SIGUSR2", SIGUSR2}, {"SIGXCPU", SIGXCPU}, {"SIGXFSZ", SIGXFSZ},
     {"SIGCONT", SIGCONT}, {"SIGTSTP", SIGTSTP}, {"SIGURG", SIGURG},   {"SIGPROF", SIGPROF}, {"SIGWINCH", SIGWINCH}});

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

}  // namespace

// It ends with a full stop, so that a line which is still being written is not taken for a whole one.
std::string order_line(const Order& order) {
  std::string line(kOrderWords.at(static_cast<size_t>(order.kind)));
  for (const std::string& word : {std::to_string(order.number), std::to_string(order.host), order.signal,
                                  std::to_string(order.grace_ms), order.process, std::string(".")})
    line.append(" ").append(word);
  return line;
}

std::optional<Order> read_order(std::string_view line) {
  if (!line.ends_with(" .")) return std::nullopt;
  line.remove_suffix(2);
  const auto* word = std::ranges::find(kOrderWords, take_word(line));
  if (word == kOrderWords.end()) return std::nullopt;
  return Order{.kind = static_cast<Order::Kind>(word - kOrderWords.begin()),
               .number = static_cast<int>(leading_number(take_word(line))),
               .host = static_cast<int>(leading_number(take_word(line))),
               .signal = std::string(take_word(line)),
               .grace_ms = leading_number(take_word(line)),
               .process = std::string(line)};
}

std::string mark_line(const Mark& mark, std::string_view detail) {
  std::string line = std::string(kInterruptionMark) + std::to_string(mark.number) + ": ";
  line.append(kMarkWords.at(static_cast<size_t>(mark.kind))).append(detail.empty() ? "" : " ").append(detail);
  return mark.kind == Mark::Kind::stopped ? line + " @" + std::to_string(mark.time_ms) : line;
}

std::optional<Mark> read_mark(std::string_view line) {
  if (!line.starts_with(kInterruptionMark)) return std::nullopt;
  line.remove_prefix(kInterruptionMark.size());
  const auto number = static_cast<int>(leading_number(take_word(line)));
  const auto* words = std::ranges::find_if(kMarkWords, [&](std::string_view each) { return line.starts_with(each); });
  if (number <= 0 || words == kMarkWords.end()) return std::nullopt;
  return Mark{static_cast<Mark::Kind>(words - kMarkWords.begin()), number,
              leading_number(line.substr(line.rfind('@') + 1))};
}

int signal_number(std::string_view name) {
  const auto* found = std::ranges::find(kSignalNames, name, &std::pair<std::string_view, int>::first);
  return found == kSignalNames.end() ? 0 : found->second;
}

}  // namespace shakedown::protocol
