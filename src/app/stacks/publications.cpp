#include "app/stacks/publications.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "engine/admission.h"
#include "model/roles.h"
#include "stack/build/recipe.h"
#include "suite/checkout.h"

namespace shakedown::app {
namespace {

// A stack that uses the matrix may have other tags for other jobs, and is then several of these.
struct TaggedStack {
  StackSpec stack;
  std::map<std::string, size_t> jobs;  // by name: the place in the plan
  std::set<std::string> required;
  std::set<std::string> tests;
  std::set<std::string> platforms;  // of the required jobs
};

bool has_tags(const StackSpec& stack) { return !stack.publish.tags.empty(); }

std::vector<TaggedStack> tagged_stacks(const suite::Plan& plan) {
  std::vector<TaggedStack> all;
  for (size_t index = 0; index < plan.jobs().size(); ++index) {
    for (const JobSpec& job : role_jobs(plan.spec(index, [](size_t) { return "(shared)"; }))) {
      const StackSpec& stack = job.work.stack;
      if (!has_tags(stack)) continue;
      const auto known = std::ranges::find_if(all, [&](const TaggedStack& other) {
        return other.stack.name == stack.name && other.stack.publish.tags == stack.publish.tags;
      });
      TaggedStack& tagged = known == all.end() ? all.emplace_back(TaggedStack{stack}) : *known;
      tagged.jobs[job.name] = index;
      tagged.tests.insert(job.test);
      if (!stack.publish.tests.empty() && std::ranges::count(stack.publish.tests, job.test) == 0) continue;
      tagged.required.insert(job.name);
      tagged.platforms.insert(stack::target_needs(job).platform);
    }
  }
  return all;
}

Publication publication_of(const TaggedStack& tagged) {
  const StackSpec& stack = tagged.stack;
  Publication publication{stack.name, stack.publish.tags, stack.platforms, stack.publish.untested};
  std::erase_if(publication.untested, [&](const std::string& platform) { return tagged.platforms.contains(platform); });
  if (stack.platforms.empty()) publication.platforms.assign(tagged.platforms.begin(), tagged.platforms.end());
  for (const auto& [name, index] : tagged.jobs)
    (tagged.required.contains(name) ? publication.required : publication.others).push_back(index);
  std::ranges::sort(publication.required);
  return publication;
}

// `whole` has the stacks of the suite with nothing selected.
std::string what_is_missing(const TaggedStack& tagged, const std::vector<TaggedStack>& whole) {
  std::set<std::string> missing;
  for (const TaggedStack& other : whole) {
    const auto is_here = [&](const auto& job) { return tagged.jobs.contains(job.first); };
    if (other.stack.name != tagged.stack.name || std::ranges::none_of(other.jobs, is_here)) continue;
    for (const std::string& name : other.required) {
      if (!tagged.jobs.contains(name)) missing.insert(name);
    }
  }
  if (!missing.empty()) {
    return fmt::format(
        R"(the run leaves out {} on it ({}{}); run all, or name those that decide under "publish: {{tests: ...}}")",
        count_of(missing.size(), "job"), *missing.begin(), missing.size() > 1 ? ", ..." : "");
  }
  for (const std::string& platform : tagged.stack.platforms) {
    if (tagged.platforms.contains(platform) || std::ranges::count(tagged.stack.publish.untested, platform) > 0)
      continue;
    return fmt::format(R"(no job tests it on {}; add one, or allow that with "publish: {{untested: ...}}")", platform);
  }
  return "";
}

std::vector<Purpose> purposes_in(const suite::Plan& plan, const NewRun& run) {
  engine::Admission admission(plan, run, suite::inspect_checkout(plan.file().parent_path()));
  std::vector<Purpose> purposes(plan.jobs().size());
  for (size_t index = 0; index < purposes.size(); ++index) {
    JobRecord job;
    admission.decide(index, job);
    purposes[index] = job.purpose;
  }
  return purposes;
}

std::string why_not_main(const TaggedStack& tagged, const std::vector<Purpose>& purposes) {
  for (const auto& [name, index] : tagged.jobs) {
    if (purposes[index] == Purpose::experiment)
      return fmt::format("a --var changes {}; to publish such runs, give the var `history: true`", name);
    if (purposes[index] != Purpose::main)
      return "only the main branch publishes, from a commit that is pushed and a tree with no edits";
  }
  return "";
}

}  // namespace

void check_publish_rules(const suite::Plan& plan, Time now) {
  const std::vector<StackSpec> stacks = plan.stacks();
  if (std::ranges::none_of(stacks, has_tags)) return;
  const std::string file = plan.file();
  const std::vector<TaggedStack> whole = tagged_stacks(plan.again({.now = now}));
  for (const StackSpec& stack : stacks) {
    const auto is_it = [&](const TaggedStack& tagged) { return tagged.stack.name == stack.name; };
    if (has_tags(stack) && std::ranges::none_of(whole, is_it))
      reject(R"({}: stack "{}" has "publish", but no job runs on it, so nothing could pass; add a test)", file,
             stack.name);
  }
  std::map<std::string, std::string> owners;
  for (const TaggedStack& tagged : whole) {
    const StackSpec& stack = tagged.stack;
    for (const std::string& test : stack.publish.tests) {
      if (tagged.tests.contains(test)) continue;
      reject(R"({}: stack "{}" is published after the test "{}", which has no job on it{})", file, stack.name, test,
             suggest(test, std::vector(tagged.tests.begin(), tagged.tests.end())));
    }
    for (const std::string& tag : stack.publish.tags) {
      const auto [owner, fresh] = owners.emplace(tag, stack.name);
      if (!fresh) {
        reject(R"({}: two images would get the tag {}, of stack "{}" and of stack "{}"; give each its own)", file, tag,
               owner->second, stack.name);
      }
    }
  }
}

std::vector<Publication> plan_publications(const suite::Plan& plan, const NewRun& run, Time now) {
  const bool asked = run.options.publish;
  if (!asked && (run.options.as<ScheduledRun>() == nullptr || run.options.compile_only)) return {};
  std::vector<TaggedStack> selected;
  if (std::ranges::any_of(plan.stacks(), has_tags)) selected = tagged_stacks(plan);
  std::erase_if(selected, [&](const TaggedStack& tagged) {
    return std::ranges::all_of(tagged.jobs, [&](const auto& job) { return plan.jobs()[job.second].pulled_in; });
  });
  if (selected.empty() && asked) reject(R"(--publish has nothing to do: no selected job's stack has "publish")");
  if (selected.empty()) return {};
  if (asked && !find_program("skopeo")) throw SystemError("--publish needs skopeo, which is not on PATH; install it");

  std::vector<TaggedStack> whole = tagged_stacks(plan.again({.now = now}));
  // A var can take jobs out of a matrix.
  if (const auto usual = plan.unusual_vars().empty() ? std::nullopt : plan.with_usual_vars())
    std::ranges::move(tagged_stacks(*usual), std::back_inserter(whole));
  const std::vector<Purpose> purposes = purposes_in(plan, run);
  std::vector<Publication> publications;
  publications.reserve(selected.size());
  for (const TaggedStack& tagged : selected) {
    Publication& publication = publications.emplace_back(publication_of(tagged));
    publication.reason = why_not_main(tagged, purposes);
    if (publication.reason.empty()) publication.reason = what_is_missing(tagged, whole);
    if (publication.reason.empty()) continue;
    if (asked) reject(R"(--publish: the tags of stack "{}" could not move: {})", publication.stack, publication.reason);
    publication.state = PublicationState::held;
  }
  return publications;
}

}  // namespace shakedown::app
