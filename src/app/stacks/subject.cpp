#include "app/stacks/subject.h"

#include <algorithm>
#include <set>

#include "app/stacks/forms.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "stack/build/lock.h"
#include "store/store.h"

namespace shakedown::app {
namespace {

using SubjectKind = StackSubject::Kind;

// A fault in the suite must not stand in the way of looking at a folder or a file.
std::optional<suite::Plan> suite_for_word(const std::string& word, const Selection& selection, const Caller& caller) {
  if (!selection.suite.empty()) return load_suite(selection, caller);
  if (!fs::exists(suite::kSuiteFile) || word == "-" || contains(word, "/") || parse_int(word)) return std::nullopt;
  try {
    return load_suite(selection, caller);
  } catch (const InputError&) {
    if (!fs::exists(word)) throw;
    return std::nullopt;
  }
}

std::vector<JobSpec> forms_of_stack(const suite::Plan& plan, const std::string& name) {
  if (std::ranges::count(plan.stacks(), name, &StackSpec::name) == 0) return {};
  return stack_forms(plan, {name});
}

[[noreturn]] void reject_stack_word(const std::string& word, const std::optional<suite::Plan>& plan) {
  std::set<std::string> names;
  for (const StackSpec& stack : plan ? plan->stacks() : std::vector<StackSpec>()) names.insert(stack.name);
  reject("\"{}\" is no stack, file, folder, job or lock, and an image's name needs its tag{}", printable_line(word),
         names.empty() ? "" : suggest(word, std::vector(names.begin(), names.end())));
}

}  // namespace

StackSubject find_stack_subject(const std::string& word, const Selection& selection, const Caller& caller) {
  const auto plan = suite_for_word(word, selection, caller);
  StackSubject subject{.word = word};
  subject.options.home = caller.home(plan ? plan->file().parent_path() : ".");
  subject.options.cache = cache_folder();
  subject.options.progress = caller.tell;
  if (plan) subject.jobs = forms_of_stack(*plan, word);
  if (subject.jobs.empty() && word == kSystemStack) subject.jobs.emplace_back();

  std::error_code ignored;
  const bool is_hex = !word.empty() && word.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (!subject.jobs.empty()) {
    subject.kind = SubjectKind::stack;
  } else if (word == "-" || fs::exists(fs::symlink_status(word, ignored))) {
    subject.kind =
        word == "-" || (fs::exists(word, ignored) && !fs::is_directory(word)) ? SubjectKind::file : SubjectKind::folder;
  } else if (is_hex && stack::find_lock(subject.options.home, word)) {
    subject.kind = SubjectKind::lock;
  } else if (const auto id = parse_int(word)) {
    subject.kind = SubjectKind::job;
    subject.jobs = {store::Store::open_existing(subject.options.home)->load_job(*id).spec};
  } else if (contains(word, ":") && !word.starts_with('/') && !word.starts_with('.')) {
    subject.kind = SubjectKind::image;
  } else {
    reject_stack_word(word, plan);
  }
  return subject;
}

void throw_build_failure(const BuildFailure& failure) {
  const std::string log = failure.file.empty() ? "" : fmt::format("\n{}:{}", failure.file.string(), failure.line);
  throw SystemError(printable(fmt::format("{}\n{}{}", failure.hint, failure.text, log)));
}

}  // namespace shakedown::app
