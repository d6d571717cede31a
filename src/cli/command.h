// How a command declares its flags and its action. CLI11 does the parsing, and is included by command.cpp alone.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/caller.h"
#include "base/files.h"
#include "base/json_fwd.h"

namespace CLI {
class App;
}

namespace shakedown::cli {

enum class Exit { fine = 0, finding = 1, usage = 2, no_finding = 3 };

// The flags that every command takes.
struct Common : app::Caller {
  bool json = false;
};

struct CommandOutline {
  struct Option {
    std::vector<std::string> names;  // none for a positional argument
    std::string help;
    bool takes_value = false;
    std::vector<std::string> choices;
  };

  std::vector<std::string> path;  // {"stack", "build"}; empty for the program itself
  std::string summary;
  std::vector<Option> options;
};

class Command {
 public:
  using Action = std::function<Exit(const Common&)>;
  struct Shared;

  Command(CLI::App* app, Shared* shared) : app_(app), shared_(shared) {}

  Command add(const std::string& name, const std::string& summary, const std::string& example);
  // A command that only holds others, such as `stack`; made by the first call.
  Command group(const std::string& name, const std::string& summary);

  // `names` is "-k,--select" for an option or "PATH" for a positional argument. Value is std::string, int, int64_t or
  // double, an optional of one, or a vector of strings, for an option that repeats or the remaining arguments.
  template <typename Value>
  Command& option(const std::string& names, Value& value, const std::string& help);
  Command& flag(const std::string& names, bool& value, const std::string& help);
  // These two apply to the option added last.
  Command& required();
  Command& one_of(const std::vector<std::string>& choices);

  void action(Action action);

  // This command and all below it.
  std::vector<CommandOutline> outline() const;

 private:
  CLI::App* app_;
  Shared* shared_;
};

// Parses the command line, runs the command, and turns exceptions into messages. Returns the exit status.
int run_command_line(int count, const char* const* arguments);

// Writes to standard output, and throws if that fails.
void print(std::string_view text);
void print_json(const Json& json);
// One line on standard error.
void warn(std::string_view text);
void tell(std::string_view text);

// Defined in a file that the build writes, from the files in commands/.
void add_commands(Command& root);
const char* version();

}  // namespace shakedown::cli
