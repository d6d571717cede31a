#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/embedded.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/command.h"
#include "suite/jobset/convert.h"
#include "suite/plan.h"
#include "suite/xpk/convert.h"

namespace shakedown::cli {
namespace {

struct InitOptions {
  std::string path;
  std::optional<std::string> example;
  std::optional<std::string> xpk;
  std::optional<std::string> jobset;
};

using InitFiles = std::map<fs::path, std::string>;

std::vector<std::string> example_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : data_files("examples/")) {
    if (const fs::path path = file.name; path.filename() == suite::kSuiteFile)
      names.push_back(path.parent_path().filename());
  }
  return names;
}

InitFiles example_files(const std::string& name, const fs::path& suite) {
  const std::vector<std::string> names = example_names();
  if (std::ranges::count(names, name) == 0) reject("there is no example \"{}\"{}", name, suggest(name, names));
  const std::string folder = "examples/" + name + "/";
  InitFiles files;
  for (const EmbeddedFile& file : data_files(folder)) {
    const std::string_view own = file.name.substr(folder.size());
    files[own == suite::kSuiteFile ? suite : suite.parent_path() / own] = file.bytes;
  }
  return files;
}

// All or none, and only if the suite then loads.
void write_new_files(const InitFiles& files, const fs::path& suite) {
  std::error_code ignored;
  for (const auto& [file, text] : files) {
    if (fs::exists(fs::symlink_status(file, ignored)))
      reject("{} already exists, and was left as it is; edit it, or give another path", file.native());
  }
  std::vector<fs::path> written;
  try {
    for (const auto& [file, text] : files) {
      if (file.has_parent_path()) make_folders(file.parent_path());
      const Fd created = open_file(file, O_WRONLY | O_CREAT | O_EXCL);
      written.push_back(file);
      write_all(created.get(), text, file.native());
      if (text.starts_with("#!")) fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
    }
    suite::load_plan(suite, {.now = current_time()});
  } catch (const std::runtime_error&) {
    for (const fs::path& file : written) fs::remove(file, ignored);
    throw;
  }
}

suite::ConvertedSuite new_suite(const InitOptions& options) {
  if (options.xpk) return suite::suite_from_xpk(*options.xpk, get_env);
  if (!options.jobset) return {std::string(data_file("starter.yaml"))};
  if (*options.jobset != "-") return suite::suite_from_jobset(read_file(*options.jobset), *options.jobset);
  if (isatty(STDIN_FILENO) != 0) reject("--from-jobset - reads standard input; pipe the JobSet in, or name its file");
  std::string bytes;
  std::string buffer(size_t{1} << 16, '\0');
  while (const size_t count = read_some(STDIN_FILENO, buffer, "standard input")) bytes.append(buffer, 0, count);
  return suite::suite_from_jobset(bytes, "standard input");
}

Exit init(const InitOptions& options, const Common& common) {
  const auto sources = std::ranges::count(std::array{!options.example, !options.xpk, !options.jobset}, false);
  if (sources > 1) reject("give only one of --example, --from-xpk and --from-jobset");
  const fs::path path = options.path;
  const bool names_a_file = (path.extension() == ".yaml" || path.extension() == ".yml") && !fs::is_directory(path);
  const fs::path file = names_a_file ? path : path / suite::kSuiteFile;
  const suite::ConvertedSuite suite = new_suite(options);
  InitFiles files = options.example ? example_files(*options.example, file) : InitFiles{{file, suite.text}};
  for (const auto& [name, text] : suite.files) files[file.parent_path() / name] = text;
  write_new_files(files, file);
  if (common.json) {
    print_json({{"suite", fs::absolute(file).lexically_normal().native()}, {"notes", suite.notes}});
    return Exit::fine;
  }
  const std::string argument = options.path.empty() ? "" : " " + shell_quote(file.native());
  const char* next =
      sources > 0 ? "Read its first lines, then list its jobs with: shakedown plan" : "Run it with: shakedown run";
  for (const std::string& note : suite.notes) print(printable("- " + note + "\n"));
  print(printable(fmt::format("Wrote {}. {}{}\n", file.native(), next, argument)));
  return Exit::fine;
}

}  // namespace

void add_init(Command& root) {
  const auto options = std::make_shared<InitOptions>();
  root.add("init", "Write a starter suite, an example, or a suite for an xpk command or a JobSet",
           "shakedown init --example demo")
      .option("PATH", options->path, "The file to write, or its folder (default: shakedown.yaml)")
      .option("--example", options->example, "Write this one, with its scripts: " + join(example_names(), ", "))
      .option("--from-xpk", options->xpk, "Write a suite that does what this `xpk workload create ...` command does")
      .option("--from-jobset", options->jobset,
              "Write a suite for the rendered JobSet in this file; - is standard input")
      .action([options](const Common& common) { return init(*options, common); });
}

}  // namespace shakedown::cli
