#include "cli/command.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <unistd.h>

#include <cstdio>
#include <map>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"

namespace shakedown::cli {

struct Command::Shared {
  Common common{{.warn = warn, .tell = tell}};
  Action chosen;
  std::vector<Action> actions;  // they own the options that the parser writes to
  CLI::Option* last_option = nullptr;
  std::map<const CLI::Option*, std::vector<std::string>> choices;
};

namespace {

Exit complain(const Common& common, std::string_view message, Exit status) {
  std::fputs((printable(message) + "\n").c_str(), stderr);
  if (common.json) std::fputs((dump_json(Json{{"error", message}}) + "\n").c_str(), stdout);
  return status;
}

// CLI11 would only say that a subcommand is required.
void reject_unknown_command(CLI::App& app, std::span<const char* const> words) {
  const auto commands = app.get_subcommands({});
  if (commands.empty() || words.empty() || words[0][0] == '-') return;
  std::vector<std::string> names;
  for (CLI::App* command : commands) {
    if (command->get_name() == words[0]) return reject_unknown_command(*command, words.subspan(1));
    names.push_back(command->get_name());
  }
  reject("unknown command \"{}\"{}", words[0], suggest(words[0], names));
}

Exit parse_and_run(Command::Shared& shared, std::span<const char* const> words) {
  CLI::App app("Runs training workloads across hardware and software stacks, and says whether they still work.",
               "shakedown");
  app.set_version_flag("--version", std::string("shakedown ") + version());
  app.add_flag("--json", shared.common.json, "Print one JSON object on standard output");
  app.add_option("--home", shared.common.home_flag, "Where state is kept (also SHAKEDOWN_HOME)")->type_name("DIR");
  app.require_subcommand(1);
  Command root(&app, &shared);
  add_commands(root);
  reject_unknown_command(app, words.subspan(1));
  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::fine;
  } catch (const CLI::ConversionError& error) {
    const bool is_job =
        contains(lower(error.what()), "job =") || contains(error.what(), "GOOD =") || contains(error.what(), "BAD =");
    reject("{}; {}", error.what(), is_job ? "give a job's id, which `shakedown status` lists" : "it takes a number");
  } catch (const CLI::ParseError& error) {
    const CLI::App* named = app.get_subcommands().empty() ? &app : app.get_subcommands().front();
    const bool lacks_command = named->get_require_subcommand_min() > 0 && named->get_subcommands().empty();
    if (lacks_command && words.size() == (named == &app ? 1 : 2)) reject("{}", app.help());
    reject("{}; --help lists the options", error.what());
  }
  return shared.chosen(shared.common);
}

}  // namespace

Command Command::add(const std::string& name, const std::string& summary, const std::string& example) {
  CLI::App* command = app_->add_subcommand(name, summary);
  command->footer("Example:\n  " + example);
  command->add_flag("--json", shared_->common.json, "Print one JSON object on standard output");
  command->add_option("--home", shared_->common.home_flag, "Where state is kept (also SHAKEDOWN_HOME)")
      ->type_name("DIR");
  return {command, shared_};
}

Command Command::group(const std::string& name, const std::string& summary) {
  const auto made = app_->get_subcommands([&](const CLI::App* command) { return command->get_name() == name; });
  return {made.empty() ? app_->add_subcommand(name, summary)->require_subcommand(1) : made[0], shared_};
}

template <typename Value>
Command& Command::option(const std::string& names, Value& value, const std::string& help) {
  shared_->last_option = app_->add_option(names, value, help);
  // `--var a=1 suite.yaml` takes one value, not both.
  if (names.starts_with('-')) shared_->last_option->allow_extra_args(false);
  return *this;
}

template Command& Command::option(const std::string&, std::string&, const std::string&);
template Command& Command::option(const std::string&, int&, const std::string&);
template Command& Command::option(const std::string&, int64_t&, const std::string&);
template Command& Command::option(const std::string&, double&, const std::string&);
template Command& Command::option(const std::string&, std::optional<std::string>&, const std::string&);
template Command& Command::option(const std::string&, std::optional<int>&, const std::string&);
template Command& Command::option(const std::string&, std::optional<int64_t>&, const std::string&);
template Command& Command::option(const std::string&, std::optional<double>&, const std::string&);
template Command& Command::option(const std::string&, std::vector<std::string>&, const std::string&);

Command& Command::flag(const std::string& names, bool& value, const std::string& help) {
  shared_->last_option = app_->add_flag(names, value, help);
  return *this;
}

Command& Command::required() {
  shared_->last_option->required();
  return *this;
}

Command& Command::one_of(const std::vector<std::string>& choices) {
  shared_->last_option->check(CLI::IsMember(choices));
  shared_->choices[shared_->last_option] = choices;
  return *this;
}

void Command::action(Action action) {
  shared_->actions.push_back(std::move(action));
  app_->callback([shared = shared_, index = shared_->actions.size() - 1] { shared->chosen = shared->actions[index]; });
}

std::vector<CommandOutline> Command::outline() const {
  std::vector<CommandOutline> all{{.summary = app_->get_description()}};
  for (const CLI::Option* option : app_->get_options()) {
    auto& entry = all[0].options.emplace_back(CommandOutline::Option{
        {}, option->get_description(), option->get_expected_min() > 0, shared_->choices[option]});
    for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
  }
  for (CLI::App* child : app_->get_subcommands({})) {
    for (CommandOutline& below : Command(child, shared_).outline()) {
      below.path.insert(below.path.begin(), child->get_name());
      all.push_back(std::move(below));
    }
  }
  return all;
}

int run_command_line(int count, const char* const* arguments) {
  Command::Shared shared;
  const auto outcome = [&] {
    try {
      return parse_and_run(shared, {arguments, static_cast<size_t>(count)});
    } catch (const InputError& error) {
      return complain(shared.common, error.what(), Exit::usage);
    } catch (const SystemError& error) {
      return complain(shared.common, error.what(), Exit::no_finding);
    } catch (const fs::filesystem_error& error) {
      return complain(shared.common, error.what(), Exit::no_finding);
    } catch (const std::exception& error) {
      return complain(shared.common, std::string("a bug in Shakedown; please report it: ") + error.what(),
                      Exit::no_finding);
    }
  };
  return static_cast<int>(outcome());
}

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "to standard output"); }
void print_json(const Json& json) { print(dump_json(json, isatty(STDOUT_FILENO) != 0 ? 2 : -1) + "\n"); }
void tell(std::string_view text) { std::fputs((printable_line(text) + "\n").c_str(), stderr); }
void warn(std::string_view text) { std::fputs(("warning: " + printable_line(text, 2000) + "\n").c_str(), stderr); }

}  // namespace shakedown::cli
