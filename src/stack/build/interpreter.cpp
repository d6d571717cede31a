#include "stack/build/interpreter.h"

#include <fmt/core.h>

#include "base/text.h"

namespace shakedown::stack {
namespace {

constexpr const char* kFallbackPython = "3.12";

// Debian keeps the bundled pip apart from the standard library.
constexpr const char* kInterpreterProbe = R"(import glob, os, sys
assert sys.implementation.name == "cpython" and sys.version_info >= (3, 8)
print("%d.%d.%d" % sys.version_info[:3])
print(os.path.realpath(sys.executable))
wheels = glob.glob(glob.escape(os.path.dirname(os.__file__)) + "/ensurepip/_bundled/pip-*.whl")
print((wheels or sys.base_prefix == "/usr" and glob.glob("/usr/share/python-wheels/pip-*.whl") or ["-"])[0])
)";

std::optional<Interpreter> probe_interpreter(const fs::path& program, const std::string& wanted) {
  if (!find_program(program)) return std::nullopt;
  const ProgramResult result =
      run_program({{program, "-I", "-S", "-c", kInterpreterProbe}}, {.timeout = std::chrono::minutes(1)});
  const auto lines = split_lines(result.out);
  if (!result.ok() || lines.size() != 3) return std::nullopt;
  const Interpreter found{lines[1], std::string(lines[0]), lines[2] == "-" ? "" : lines[2]};
  return wanted.empty() || (found.version + ".").starts_with(wanted + ".") ? std::optional(found) : std::nullopt;
}

// Not `uv python find`, which gives up at the first version manager's shim that does not work.
std::optional<Interpreter> interpreter_on_path(const std::string& wanted) {
  const std::string path = get_env("PATH").value_or("/usr/bin");
  const std::string minor = wanted.substr(0, wanted.find('.', 2));
  for (const std::string& name : {"python" + minor, std::string("python3")}) {
    for (const std::string_view folder : split(path, ':')) {
      if (folder.empty() || name == "python") continue;
      if (auto found = probe_interpreter(fs::path(folder) / name, wanted)) return found;
    }
  }
  return std::nullopt;
}

std::optional<Interpreter> interpreter_of_uv(const std::string& wanted) {
  const ProgramResult result =
      run_program({{"uv", "python", "find", "--managed-python", "--system", "--no-project", "--offline", wanted}, "/"});
  return result.ok() ? probe_interpreter(trim(result.out), wanted) : std::nullopt;
}

std::optional<Interpreter> fetch_interpreter(Builder& builder, const std::string& wanted) {
  const fs::path folder = builder.cached("pythons") / file_name_for(wanted);
  const fs::path ready = folder.native() + ".ready";
  const Fd held = builder.wait_for(folder.native() + ".busy");
  if (auto found = fs::exists(ready) ? probe_interpreter(folder / "bin/python3", wanted) : std::nullopt) return found;
  if (auto found = interpreter_of_uv(wanted)) return found;
  builder.announce("fetching Python " + wanted);
  const std::string purpose = "get Python " + wanted;
  if (!find_program("micromamba")) {
    builder.run(purpose + " (micromamba, which could supply it, is not installed)",
                {{"uv", "python", "install", "--no-bin", "--no-progress", wanted}, "/"});
    return interpreter_of_uv(wanted);
  }
  remove_tree(ready);
  remove_tree(folder);
  builder.run(purpose, micromamba(builder, {"create", "--prefix", folder, "--override-channels", "--channel",
                                            "conda-forge", "python=" + wanted}));
  touch(ready);
  return probe_interpreter(folder / "bin/python3", wanted);
}

}  // namespace

Interpreter obtain_interpreter(Builder& builder, const std::string& wanted) {
  auto found = interpreter_on_path(wanted);
  if (!found) found = fetch_interpreter(builder, wanted.empty() ? kFallbackPython : wanted);
  if (!found)
    builder.fail(fmt::format("the Python {} that was fetched does not run", wanted),
                 "put a Python of that version on PATH");
  return *found;
}

Interpreter interpreter_in(Builder& builder, const fs::path& prefix) {
  const auto found = probe_interpreter(prefix / "bin/python", "");
  if (!found) builder.fail("its conda environment has no Python that runs", "ask for Python 3.8 or later");
  return *found;
}

Program micromamba(Builder& builder, std::vector<std::string> arguments) {
  if (!find_program("micromamba")) {
    builder.fail("micromamba is not on PATH", "conda packages need micromamba; install it");
  }
  arguments.insert(arguments.begin(), "micromamba");
  arguments.insert(arguments.end(), {"--yes", "--quiet"});
  return {std::move(arguments),
          "/",
          {{"MAMBA_ROOT_PREFIX", get_env("MAMBA_ROOT_PREFIX").value_or(builder.shared_downloads("mamba"))}}};
}

}  // namespace shakedown::stack
