#include "cli/stack_subject.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "stack/build/lock.h"
#include "stack/build/selection.h"
#include "stack/check/check.h"
#include "stack/image/unpack.h"
#include "store/encoding.h"
#include "store/store.h"

namespace shakedown::cli {
namespace {

using SubjectKind = StackSubject::Kind;

// A fault in the suite must not stand in the way of looking at a folder or a file.
std::optional<suite::Plan> suite_for_word(const std::string& word, const Selection& selection) {
  if (!selection.suite.empty()) return load_suite(selection);
  if (!fs::exists(suite::kSuiteFile) || word == "-" || contains(word, "/") || parse_int(word)) return std::nullopt;
  try {
    return load_suite(selection);
  } catch (const InputError&) {
    if (!fs::exists(word)) throw;
    return std::nullopt;
  }
}

std::vector<JobSpec> forms_of_stack(const suite::Plan& plan, const std::string& name) {
  if (std::ranges::count(plan.stacks(), name, &StackSpec::name) == 0) return {};
  return stack::stack_forms(plan, {name});
}

[[noreturn]] void reject_stack_word(const std::string& word, const std::optional<suite::Plan>& plan) {
  std::set<std::string> names;
  for (const StackSpec& stack : plan ? plan->stacks() : std::vector<StackSpec>()) names.insert(stack.name);
  reject("\"{}\" is no stack, file, folder, job or lock, and an image's name needs its tag{}", printable_line(word),
         names.empty() ? "" : suggest(word, std::vector(names.begin(), names.end())));
}

stack::Listing listing_of_lock(const stack::Lock& lock) {
  stack::Listing listing{.python = lock.python, .platform = lock.platform, .image = lock.image};
  listing.extent = stack::Listing::Extent::frozen;  // pip is added to every environment, outside its lock
  for (const auto& [name, version] : stack::packages_of(lock)) listing.packages[name].version = version;
  for (const stack::LockedPackage& package : lock.packages) {
    const stack::Origin& origin = package.origin;
    listing.packages[package.name].source = !origin.git.empty()   ? origin.git + "@" + origin.commit
                                            : origin.path.empty() ? package.url
                                                                  : origin.path;
  }
  return listing;
}

// The versions are those that the job saw; its lock adds where each came from.
stack::Listing listing_of_job(const Provenance& seen, const StackSubject& subject) {
  if (!seen.packages) reject("job {} has not run, so its stack was not observed", subject.word);
  const auto lock = seen.lock.empty() ? std::nullopt : stack::find_lock(subject.options.home, seen.lock);
  stack::Listing locked = lock ? listing_of_lock(*lock) : stack::Listing{};
  stack::Listing listing{.python = seen.python, .platform = locked.platform, .image = seen.image};
  for (const auto& [name, version] : *seen.packages) {
    listing.packages[name] = {version, locked.packages[name].version == version ? locked.packages[name].source : ""};
  }
  return listing;
}

stack::Listing listing_of_stack(const StackSubject& subject) {
  const JobSpec& job = subject.jobs.front();
  if (subject.jobs.size() > 1) {
    warn(fmt::format("stack \"{}\" takes {} forms; this is that of {}, and -k picks another", subject.word,
                     subject.jobs.size(), job.name));
  }
  if (is_system_stack(job)) return stack::list_folder("", "", {{"PATH", get_env("PATH").value_or("")}});
  std::string id = stack::last_lock(job, subject.options);
  if (id.empty()) {
    stack::PrepareOptions options = subject.options;
    options.inspect = [](const fs::path&, const stack::CheckOptions&) {};  // a broken stack can still be shown
    const stack::PreparedStack prepared = stack::prepare(job, options);
    if (prepared.failure) throw_build_failure(*prepared.failure);
    id = prepared.lock;
  }
  if (id.empty()) reject("stack \"{}\" has no lock; `shakedown stack build {}` says why", subject.word, subject.word);
  return listing_of_lock(stack::find_lock(subject.options.home, id).value());
}

stack::Listing listing_of_file(const std::string& word) {
  const std::string text = read_file(word == "-" ? "/dev/stdin" : word);
  if (trim(text).starts_with('{')) return listing_of_lock(stack::parse_resolution(text, word).lock);
  return stack::parse_listing(text, word == "-" ? "standard input" : word);
}

stack::Listing listing_of_subject(const StackSubject& subject) {
  switch (subject.kind) {
    case SubjectKind::stack:
      return listing_of_stack(subject);
    case SubjectKind::job:
      return listing_of_job(store::Store(subject.options.home).load_job(parse_int(subject.word).value()).provenance,
                            subject);
    case SubjectKind::lock:
      return listing_of_lock(stack::find_lock(subject.options.home, subject.word).value());
    case SubjectKind::file:
      return listing_of_file(subject.word);
    case SubjectKind::image: {
      const stack::UnpackedImage image = stack::unpack_image(subject.word, subject.options);
      stack::Listing listing = stack::list_folder("", image.root, image.env);
      listing.image = image.image;
      return listing;
    }
    default:
      const auto seen = store::read_provenance(subject.word);
      return seen ? listing_of_job(*seen, subject) : stack::list_folder(subject.word);
  }
}

}  // namespace

void add_stack_options(Command& command, Selection& selection) {
  command.option("--suite", selection.suite, "The suite that names the stacks (default: shakedown.yaml)")
      .option("-k", selection.keywords, "Take a stack as the jobs that this selects have it")
      .option("--var", selection.vars, "Set one of the suite's vars, as NAME=VALUE; may be repeated");
}

StackSubject find_stack_subject(const std::string& word, const Selection& selection, const Common& common) {
  const auto plan = suite_for_word(word, selection);
  StackSubject subject{.word = word};
  subject.options.home = common.home(plan ? plan->file().parent_path() : ".");
  subject.options.cache = cache_folder();
  subject.options.progress = [](const std::string& step) { fmt::print(stderr, "{}\n", printable_line(step)); };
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

stack::Listing list_stack_subject(const StackSubject& subject) {
  stack::Listing listing = listing_of_subject(subject);
  if (listing.label.empty()) listing.label = (subject.kind == SubjectKind::job ? "job " : "") + subject.word;
  for (const std::string& warning : listing.warnings) warn(printable_line(warning));
  return listing;
}

void throw_build_failure(const stack::BuildFailure& failure) {
  const std::string log = failure.file.empty() ? "" : fmt::format("\n{}:{}", failure.file.string(), failure.line);
  throw SystemError(printable(fmt::format("{}\n{}{}", failure.hint, failure.text, log)));
}

}  // namespace shakedown::cli
