#include "stack/build/builder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <thread>

#include "base/error.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/url.h"
#include "model/credentials.h"

namespace shakedown::stack {
namespace {

// Shorter secrets would mask ordinary text; they are still taken out of URLs.
constexpr size_t kShortestMaskedSecret = 4;

struct BuildSymptom {
  std::string_view text;  // in lower case
  Cause cause;
};

// The first that appears decides. A refused login or an unknown name is not `network`: trying again would not help.
constexpr auto kBuildSymptoms = std::to_array<BuildSymptom>({
    {"no space left on device", Cause::storage},
    {"disk quota exceeded", Cause::storage},
    {"read-only file system", Cause::storage},
    {"401 unauthorized", Cause::build_failure},
    {"403 forbidden", Cause::build_failure},
    {"connection refused", Cause::network},
    {"connection reset", Cause::network},
    {"connection closed", Cause::network},
    {"dns error", Cause::network},
    {"could not resolve host", Cause::network},
    {"couldn't resolve host", Cause::network},
    {"couldn't connect to server", Cause::network},
    {"could not connect to server", Cause::network},
    {"failed to connect to", Cause::network},
    {"temporary failure in name resolution", Cause::network},
    {"temporary failure resolving", Cause::network},
    {"network is unreachable", Cause::network},
    {"no route to host", Cause::network},
    {"operation timed out", Cause::network},
    {"network timeout", Cause::network},
    {"i/o timeout", Cause::network},
    {"error sending request", Cause::network},
    {"http status server error", Cause::network},
    {"429 too many requests", Cause::network},
    {"was not found in the", Cause::build_failure},
    {"does not exist (perhaps a typo", Cause::build_failure},
    {"no solution found", Cause::version_conflict},
    {"could not solve for environment specs", Cause::version_conflict},
});

std::string_view advice_for(Cause cause) {
  if (cause == Cause::storage) return "free some disk space (`shakedown gc`), or move the cache with SHAKEDOWN_CACHE";
  if (cause == Cause::network) return "a server could not be reached; check the stack's URLs and the network";
  if (cause == Cause::version_conflict) return "no set of versions meets its requirements; loosen or correct one";
  if (cause == Cause::image_pull) return "check the image's name, the registry and your login to it";
  return "the build's log has the whole story";
}

}  // namespace

BuildFailure classify_build_output(std::string_view output) {
  constexpr size_t kMostReasonLines = 8;
  auto lines = split_lines(output);
  const auto opens_reason = [](std::string_view line) {
    const std::string text = lower(trim(line));
    return text.starts_with("error") || text.starts_with("fatal") || text.starts_with("×");
  };
  auto first = static_cast<size_t>(std::ranges::find_if(lines, opens_reason) - lines.begin());
  if (first == lines.size()) first = lines.size() - std::min<size_t>(lines.size(), 3);
  // An image builder's last word says only which step failed; why is in what the step printed.
  if (first < lines.size() && contains(lines[first], "at STEP")) {
    const size_t error = first;
    while (first > 0 && error - first < 3 && !lines[first - 1].starts_with("STEP ")) --first;
    if (first < error) lines.resize(error);
  }
  std::vector<std::string> reason;
  for (size_t i = first; i < lines.size() && reason.size() < kMostReasonLines; ++i) {
    if (!trim(lines[i]).empty()) reason.emplace_back(trim(lines[i]));
  }
  const std::string lowered = lower(output);
  const auto* const symptom =
      std::ranges::find_if(kBuildSymptoms, [&](const BuildSymptom& known) { return contains(lowered, known.text); });
  return {.cause = symptom == kBuildSymptoms.end() ? Cause::none : symptom->cause,
          .line = static_cast<int64_t>(first) + 1,
          .text = printable_line(join(reason, " "), 1500)};
}

Builder::Builder(std::string stack, fs::path source, const PrepareOptions& options)
    : stack_(std::move(stack)), source_(std::move(source)), options_(options) {
  options_.home = fs::absolute(options.home);
  options_.cache = fs::absolute(options.cache).lexically_normal();
}

fs::path Builder::cached(const fs::path& below) const {
  fs::path folder = options_.cache / "stacks" / below;
  make_folders(folder);
  return folder;
}

fs::path Builder::shared_downloads(const std::string& name) {
  const Fd& lock = held_.emplace_back(open_file(cached("") / (name + ".busy"), O_RDWR | O_CREAT));
  flock(lock.get(), LOCK_SH);
  touch(cached("") / (name + ".ready"));
  return cached(name);
}

fs::path Builder::scratch() {
  if (!scratch_) {
    scratch_ = std::make_unique<TempFolder>(cached("scratch"));
    scratch_lock_ = lock_file(scratch_->path() / "busy");
  }
  fs::path folder = scratch_->path() / random_hex(8);
  make_folders(folder);
  return folder;
}

Fd Builder::wait_for(const fs::path& lock) const {
  make_folders(lock.parent_path());
  for (bool first = true;; first = false) {
    if (Fd held = try_lock_file(lock)) return held;
    if (first) announce("waiting for another build");
    stop_if_cancelled();
    std::this_thread::sleep_for(Duration(25));
  }
}

std::string Builder::once_a_run(const std::string& question, const std::function<std::string()>& find) const {
  const fs::path busy = cached("notes") / (sha256_hex(question).substr(0, 16) + ".busy");
  const Fd held = wait_for(busy);
  touch(busy);
  RunMemory& memory = *options_.memory;
  std::unique_lock lock(memory.mutex);
  if (const auto known = memory.answers.find(question); known != memory.answers.end()) return known->second;
  lock.unlock();
  std::string answer = find();
  lock.lock();
  return memory.answers[question] = std::move(answer);
}

void Builder::learn_credentials(const std::string& text) {
  const auto secrets = credentials_in(text);
  if (secrets.empty()) return;
  urls_.push_back(text);
  for (const std::string& secret : secrets) secrets_.insert(secrets_.end(), {secret, url_decoded(secret)});
}

std::string Builder::with_credentials(const std::string& url) {
  const auto known =
      std::ranges::find_if(urls_, [&](const std::string& full) { return without_credentials(full) == url; });
  std::string full = known == urls_.end() ? url : *known;
  for (size_t start = full.find("${"); start != std::string::npos; start = full.find("${", start)) {
    const size_t end = full.find('}', start);
    if (end == std::string::npos) break;
    const std::string name = full.substr(start + 2, end - start - 2);
    const auto value = get_env(name);
    if (!value) fail(fmt::format("{} needs the variable {}", url, name), "set " + name);
    secrets_.push_back(*value);
    full.replace(start, end + 1 - start, *value);
    start += value->size();
  }
  return full;
}

void Builder::hide(std::string_view secret) {
  for (const std::string_view line : split_lines(secret)) secrets_.emplace_back(trim(line));
  // One may be a part of another.
  std::ranges::sort(secrets_, std::ranges::greater(), &std::string::size);
}

std::string Builder::masked(std::string_view text) const {
  std::string clean = without_credentials(text);
  for (const std::string& secret : secrets_) {
    if (secret.size() >= kShortestMaskedSecret) clean = replace_all(clean, secret, "***");
  }
  return clean;
}

ProgramResult Builder::attempt(const Program& program, std::string input) {
  stop_if_cancelled();
  log("$ " + shell_join(program.arguments));
  ProgramResult result = run_program(program, {.input = std::move(input), .cancelled = options_.cancelled});
  last_output_line_ = log_lines_;
  log(result.ok() ? result.err : result.out + result.err);
  stop_if_cancelled();
  return result;
}

std::string Builder::run(std::string_view purpose, const Program& program, std::string input) {
  ProgramResult result = attempt(program, std::move(input));
  if (!result.ok()) fail_with(purpose, result);
  return std::move(result.out);
}

void Builder::fail_with(std::string_view purpose, const ProgramResult& result, Cause usual_cause) {
  BuildFailure failure = classify_build_output(masked(result.out + result.err));
  if (failure.cause == Cause::none || (usual_cause == Cause::image_pull && failure.cause != Cause::storage))
    failure.cause = usual_cause;
  if (failure.text.empty()) failure.text = fmt::format("exit status {}", result.status);
  failure.hint = masked(fmt::format("stack \"{}\": could not {}: {}", stack_, purpose, advice_for(failure.cause)));
  failure.file = log_;
  failure.line = std::min(failure.line + last_output_line_, log_lines_);
  throw BuildError(std::move(failure));
}

void Builder::fail(Cause cause, std::string_view text, std::string hint) {
  const int64_t line = log_lines_ + 1;
  log(text);
  throw BuildError({cause, masked(fmt::format("stack \"{}\": {}", stack_, std::move(hint))), log_, line,
                    printable_line(masked(text), 1500)});
}

void Builder::announce(const std::string& step) const {
  if (options_.progress) options_.progress(masked(fmt::format("stack {}: {}", stack_, step)));
}

void Builder::warn(std::string_view text) {
  warnings_.push_back(masked(fmt::format("stack \"{}\": {}", stack_, text)));
}

void Builder::log(std::string_view text) {
  if (text.empty()) return;
  if (log_.empty()) {
    const fs::path folder = options_.home / "stacks/logs";
    make_folders(folder);
    log_ = folder / fmt::format("{}-{}-{}.log", file_name_for(stack_), format_date(current_time()), random_hex(6));
  }
  const std::string lines = masked(text) + (text.ends_with('\n') ? "" : "\n");
  append_file(log_, lines);
  log_lines_ += std::ranges::count(lines, '\n');
}

void Builder::stop_if_cancelled() const {
  if (options_.cancelled != nullptr && *options_.cancelled) {
    throw BuildError({.cause = Cause::unknown, .hint = "run again", .text = "the build was cancelled"});
  }
}

std::string file_name_for(std::string_view name) {
  std::string safe(name);
  std::ranges::replace_if(
      safe, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '_' && c != '.'; }, '-');
  return safe;
}

void touch(const fs::path& file) { futimens(open_file(file, O_WRONLY | O_CREAT).get(), nullptr); }

}  // namespace shakedown::stack
