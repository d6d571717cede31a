#include "stack/build/vetting.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "stack/image/container.h"
#include "stack/python/requirement.h"

namespace shakedown::stack {
namespace {

constexpr size_t kMostCheckWarnings = 5;

// All in one process and in order, as a job would: a library may rely on one that was loaded before it.
constexpr const char* kImportScript = R"(import faulthandler, sys
sys.path = [folder for folder in sys.path if folder]  # not the current one
faulthandler.enable()
faulthandler.dump_traceback_later(600, exit=True)
for name in sys.argv[1:]:
    print("import", name, file=sys.stderr, flush=True)
    __import__(name)
)";

// What a remembered result rests on besides the stack: the checker itself, and this machine's libraries.
std::string checker_stamp() {
  std::string stamp;
  for (const char* file : {"/proc/self/exe", "/etc/ld.so.cache"}) {
    std::error_code ignored;
    stamp += fmt::format("{} ", fs::last_write_time(file, ignored).time_since_epoch().count());
  }
  return stamp;
}

CheckOptions check_options(const JobSpec& job, const Recipe& recipe) {
  CheckOptions options{.env = search_variables(job),
                       .same_system = job.work.stack.has_image() || job.where.target.can().runs_here,
                       .waivers = job.work.stack.waive};
  for (const std::string& line : recipe.overrides) {
    if (const auto forced = Requirement::parse(trim(line))) options.overridden.push_back(forced->name);
  }
  return options;
}

void look_inside(const ImageContents& image, CheckOptions& options) {
  options.root = image.root;
  options.env.insert(image.info.env.begin(), image.info.env.end());
}

[[noreturn]] void fail_on_problem(Builder& builder, const StackCheckResult& result, bool in_image) {
  const StackFinding& first = result.problems.front();
  std::string hint = first.hint();
  if (result.problems.size() > 1) {
    hint += fmt::format(" `shakedown stack check {}` lists all {} problems.", builder.stack(), result.problems.size());
  }
  hint += fmt::format(" To run all the same, give the stack `waive: [\"{}\"]`.", first.name());
  std::string text = first.summary;
  if (!first.symbol.empty() && !contains(text, first.symbol)) text += " (" + first.symbol + ")";
  if (in_image && !first.file.empty()) text = first.file + ": " + text;
  throw BuildError(
      {first.cause, fmt::format("stack \"{}\": {}", builder.stack(), hint), in_image ? "" : first.file, 0, text});
}

std::vector<std::string> check_statically(Builder& builder, const fs::path& folder, const CheckOptions& options) {
  builder.announce("checking");
  const StackCheckResult result = check_stack(folder, options);
  if (!result.problems.empty()) fail_on_problem(builder, result, folder.empty());
  std::vector<std::string> warnings;
  for (const StackFinding& finding : result.warnings) {
    if (warnings.size() == kMostCheckWarnings) {
      warnings.push_back(
          fmt::format("`shakedown stack check {}` lists all {} warnings", builder.stack(), result.warnings.size()));
      break;
    }
    warnings.push_back(fmt::format("{} [{}]", finding.summary, finding.name()));
  }
  return warnings;
}

[[noreturn]] void fail_on_import(Builder& builder, const ProgramResult& result) {
  std::string module;
  std::string reason = fmt::format("Python ended with status {}", result.status);
  for (const std::string_view line : split_lines(result.err)) {
    if (line.starts_with("import ")) module = line;
    if (!line.starts_with(' ') && (contains(line, "Error: ") || line.starts_with("Fatal Python error"))) reason = line;
  }
  const bool missing = contains(reason, "No module named") || contains(reason, "cannot open shared object");
  const bool abi = contains(reason, "undefined symbol") || contains(reason, "' not found (required by") ||
                   contains(reason, "binary incompatibility");
  const bool versions =
      contains(reason, "cannot import name") || contains(reason, "has no attribute") || contains(reason, "version");
  builder.fail(abi        ? Cause::abi_mismatch
               : missing  ? Cause::missing_module
               : versions ? Cause::version_conflict
                          : Cause::build_failure,
               reason,
               fmt::format("`{}` fails on a CPU; the traceback is above this line of the build's log",
                           module.empty() ? "python" : module));
}

void try_imports(Builder& builder, const JobSpec& job, const Lock& lock) {
  builder.announce("importing " + join(job.work.stack.imports, ", "));
  EnvChanges env = {{"JAX_PLATFORMS", "cpu"}, {"CUDA_VISIBLE_DEVICES", ""}};
  for (const auto& [name, value] : search_variables(job)) env[name] = value;
  std::vector<std::string> command = {"-c", kImportScript};
  command.insert(command.end(), job.work.stack.imports.begin(), job.work.stack.imports.end());
  ProgramResult result;
  if (lock.image.empty()) {
    // In a copy, since importing runs the packages' own code.
    const fs::path holder = builder.scratch();
    command.insert(command.begin(), lease(lock_id(lock), holder, builder.options()) / "bin/python");
    result = builder.attempt({command, holder, env});
    end_lease(lock_id(lock), holder, builder.options());
  } else {
    command.insert(command.begin(), {"/bin/sh", "-c", R"sh(exec "$(command -v python || echo python3)" "$@")sh", "sh"});
    Container container{.image = lock.image, .name = "shakedown-imports-" + random_hex(8), .command = command};
    for (const auto& [name, value] : env) container.variables.push_back(name);
    Program program = ContainerRuntime::for_image(lock.image).run(container);
    program.env = env;
    result = builder.attempt(program);
  }
  if (!result.ok()) fail_on_import(builder, result);
}

}  // namespace

std::map<std::string, std::string> search_variables(const JobSpec& job) {
  const bool inherits = job.where.target.can().runs_here && !job.work.stack.has_image();
  std::map<std::string, std::string> variables;
  for (const char* name : {"LD_LIBRARY_PATH", "PYTHONPATH"}) {
    const auto own = job.work.env.find(name);
    const auto value = own != job.work.env.end() ? own->second : inherits ? get_env(name) : std::nullopt;
    if (value) variables[name] = *value;
  }
  return variables;
}

void vet_stack(Builder& builder, const JobSpec& job, const Recipe& recipe, const Lock& lock, const fs::path& folder,
               Images* images) {
  CheckOptions options = check_options(job, recipe);
  if (builder.options().inspect) {
    if (images != nullptr) look_inside(images->open(lock.image), options);
    return builder.options().inspect(folder, options);
  }
  const Json basis = {lock_id(lock),          options.env,    options.same_system, options.waivers, options.overridden,
                      job.work.stack.imports, checker_stamp()};
  const fs::path note = builder.cached("notes") / sha256_hex(dump_json(basis));
  Json warnings = Json::parse(read_file_if_exists(note).value_or(""), nullptr, false);
  if (!warnings.is_array()) {
    if (images != nullptr) look_inside(images->open(lock.image), options);
    const bool has_packages = !packages_of(lock).empty();
    warnings = has_packages ? check_statically(builder, folder, options) : std::vector<std::string>();
    if (!job.work.stack.imports.empty()) {
      if (lock.platform == native_platform() && (images == nullptr || !images->tool().runtime().empty())) {
        try_imports(builder, job, lock);
      } else {
        warnings.push_back("its imports were not tried, as it cannot run on this machine");
      }
    }
    write_file(note, dump_json(warnings));
  }
  touch(note);
  for (const Json& warning : warnings) builder.warn(warning.get<std::string>());
}

}  // namespace shakedown::stack
