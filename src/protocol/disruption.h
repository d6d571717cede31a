// How a launcher has a host interrupted: the orders that it gives the runner, and the marks with which the runner
// answers in the host's log. An order may be given any number of times, and is carried out once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace shakedown::protocol {

struct Order {
  // To recover in place, the hit host's peers hold, it is struck, they halt, and all start again.
  enum class Kind {
    hold,    // from now on, the end of the script is not the end of the host
    strike,  // signal the workload, and hold
    halt,    // end what still runs
    again,   // start `run` again
    end,     // signal the workload, and end as a preempted host does
    pick,    // signal some processes, and leave the rest to the workload
  };

  Kind kind = Kind::end;
  int number = 1;  // of the interruption
  int host = 0;
  std::string signal = "SIGKILL";
  int64_t grace_ms = 0;  // after which what is left is killed
  std::string process;   // for `pick`: a text in their commands

  bool operator==(const Order&) const = default;
};

// A line of the file of requests.
std::string order_line(const Order& order);
std::optional<Order> read_order(std::string_view line);

struct Mark {
  enum class Kind { holding, signalled, stopped, restarted, missed };

  Kind kind = Kind::holding;
  int number = 1;
  int64_t time_ms = 0;  // for `stopped`: since 1970, by the host's clock

  bool operator==(const Mark&) const = default;
};

// `detail` is for people.
std::string mark_line(const Mark& mark, std::string_view detail = "");
std::optional<Mark> read_mark(std::string_view line);

// Of a name such as SIGILL; 0 if there is no such signal.
int signal_number(std::string_view name);

// How often `run` has been started again on this host. Unset the first time.
inline constexpr const char* kRestartVariable = "SHAKEDOWN_RESTART";

}  // namespace shakedown::protocol
