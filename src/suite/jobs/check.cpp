#include "suite/jobs/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/json.h"
#include "base/text.h"
#include "model/roles.h"
#include "suite/keys/fixture.h"
#include "suite/schedule.h"

namespace shakedown::suite {
namespace {

using KeySet = std::set<std::string, std::less<>>;

// Any text is valid in these, so long as it is not blank.
bool takes_any_text(std::string_view key) {
  return key == "run" || key == "setup" || key == "compile" || key == "env" || key == "workdir" || key == "owner";
}

void add_deciding_keys(const yaml::Node& settings, KeySet& keys) {
  for (const yaml::Entry& entry : settings.entries()) {
    if (takes_any_text(entry.name()) || entry.name() == "matrix" || entry.name() == "overrides") continue;
    for_each_reference(entry.value, [&](const Reference& reference) {
      if (reference.kind == Reference::Kind::matrix) keys.emplace(reference.name);
    });
  }
}

// Equal for two jobs only if both are valid or neither is, and they have the same traits.
std::string likeness(const Test& test, const Row& row, const KeySet& deciding) {
  // Long values go by their text, since they could pass the limit on a value's size.
  constexpr size_t kShort = 256;
  const bool all = std::ranges::any_of(row.cells, &Cell::per_job);
  std::string text;
  for (const Override& override : test.overrides) text += override.applies_to(row) ? 'y' : 'n';
  for (const Cell* cell : row.cells) {
    const std::string& key = cell->key();
    text.append(1, '\0').append(key);
    if (all || cell->templated || sets_a_key(key) || deciding.contains(key) || cell->value.size() > kShort ||
        trim(cell->value).empty()) {
      text.append("=").append(cell->written.value.text());
    }
  }
  return text;
}

std::vector<Need> read_needs(const yaml::Node& settings, const Definitions& tests) {
  std::vector<Need> needs;
  const yaml::Node* names = settings.find("needs");
  if (names == nullptr) return needs;
  std::set<size_t> seen;
  for (const yaml::Node& name : items_of(*names, "\"needs\"")) {
    tests.require(name);
    const size_t index = tests.index_of(name.text());
    if (seen.insert(index).second) needs.push_back({index, name});
  }
  return needs;
}

// Such a job would pass under the stack's name, on whatever happens to be installed.
void reject_stack_without_software(const yaml::Entry& stack) {
  for (const yaml::Entry& entry : stack.value.entries()) {
    if (entry.name() == "env" || entry.name() == "verify" || entry.name() == "extends") continue;
    entry.key.reject(
        fmt::format("stack {} has {} but no software, so its jobs would run on whatever is on PATH; give it packages "
                    "under \"pip\", or an \"image\"",
                    in_quotes(stack.name()), in_quotes(entry.name())));
  }
}

// With `stacks: [a, b]`, two jobs would be named after stacks that neither runs on.
void reject_misnamed_axes(const Test& test, KeySet used) {
  for_each_reference(test.written.value, [&](const Reference& reference) {
    if (reference.kind == Reference::Kind::matrix) used.emplace(reference.name);
  });
  for (const Override& override : test.overrides) {
    for (const Override::Condition& condition : override.when) used.insert(condition.key);
  }
  for (const auto& cell : test.matrix.cells) {
    if (!cell->in_name || sets_a_key(cell->key()) || used.contains(cell->key())) continue;
    const std::string name = lower(cell->key());
    for (const std::string& meant : {name, name + "s", name.substr(0, name.size() - 1)}) {
      if (!sets_a_key(meant) || (meant.size() < name.size() && !name.ends_with('s'))) continue;
      cell->written.key.reject(
          fmt::format("nothing uses the axis {}; did you mean {}?", in_quotes(cell->key()), in_quotes(meant)));
    }
  }
}

}  // namespace

SuiteChecker::SuiteChecker(const Document& document, Time now, std::vector<std::string>& warnings)
    : document_(document), checker_(now, warnings) {
  check_stacks();
  for (const yaml::Entry& fixture : document.fixtures.all()) {
    check_fixture_keys(fixture);
    for (const yaml::Node* script : {fixture.value.find("up"), fixture.value.find("down")}) {
      if (script == nullptr || !script->is_scalar()) continue;
      for (const std::string& warning : check_script(*script)) checker_.warn(*script, warning);
    }
    if (!depends_on_the_job(fixture.value))
      parse_fixture({fixture.key, expand(fixture.value, document.values.lookup())});
  }
  for (const yaml::Entry& target : document.targets.all()) {
    check_target_keys(target);
    if (depends_on_the_job(target.value)) continue;
    JobSpec job{.work = {.source = document.file.parent_path()}};
    parse_target({target.key, expand(target.value, document.values.lookup())}, job);
  }
}

bool SuiteChecker::depends_on_the_job(const yaml::Node& definition) {
  bool depends = false;
  for_each_reference(definition, [&](const Reference& reference) {
    if (reference.kind == Reference::Kind::matrix) keys_in_definitions_.emplace(reference.name);
    depends |= reference.kind == Reference::Kind::matrix || reference.kind == Reference::Kind::shared;
  });
  return depends;
}

void SuiteChecker::check_stacks() {
  std::map<std::string, std::string> names;  // by content
  for (const yaml::Entry& stack : document_.stacks.all()) {
    check_stack_keys(stack);
    if (depends_on_the_job(stack.value)) continue;
    JobSpec job{.work = {.source = document_.file.parent_path()}};
    parse_stack({stack.key, expand(stack.value, document_.values.lookup())}, job);
    add_stack(job.work.stack);
    if (stack.name() == kSystemStack) continue;
    job.work.stack.name.clear();
    const auto [first, fresh] = names.emplace(dump_json(job), stack.name());
    if (fresh) continue;
    checker_.warn(stack.key, fmt::format("stack {} asks for the same software as stack {}, so it tests nothing more",
                                         in_quotes(stack.name()), in_quotes(first->second)));
  }
}

void SuiteChecker::add_stack(const StackSpec& stack) {
  auto& forms = stacks_[stack.name];
  if (!forms.empty() && forms.back() == stack) return;
  if (stack_forms_.insert(dump_json(stack)).second) forms.push_back(stack);
}

std::vector<StackSpec> SuiteChecker::stacks() const {
  std::vector<StackSpec> all;
  for (const yaml::Entry& stack : document_.stacks.all()) {
    const auto forms = stacks_.find(stack.name());
    if (forms != stacks_.end()) all.insert(all.end(), forms->second.begin(), forms->second.end());
  }
  return all;
}

CheckedTest SuiteChecker::check(const Test& test) {
  reject_misnamed_axes(test, keys_in_definitions_);
  KeySet deciding = keys_in_definitions_;
  add_deciding_keys(test.written.value, deciding);
  for (const Override& override : test.overrides) add_deciding_keys(override.settings, deciding);
  CheckedTest result;
  std::unordered_map<std::string, size_t> known;
  for (const Row& row : test.matrix.rows) {
    const auto [found, fresh] = known.try_emplace(likeness(test, row, deciding), result.traits.size());
    if (fresh) result.traits.push_back(check_job(test, row));
    result.traits_of_row.push_back(found->second);
  }
  return result;
}

void SuiteChecker::check_role_patches() {
  for (const auto& [name, roles] : roles_on_targets_) {
    const yaml::Entry* target = document_.targets.find(name);
    const yaml::Node* patches = target != nullptr ? target->value.find("role_patches") : nullptr;
    if (patches == nullptr || !patches->is_map()) continue;
    for (const yaml::Entry& patch : patches->entries()) {
      if (roles.contains(patch.name())) continue;
      checker_.warn(patch.key, fmt::format("no job on target {} has the role {}, so this patch does nothing{}",
                                           in_quotes(name), in_quotes(patch.name()),
                                           suggest(patch.name(), std::vector(roles.begin(), roles.end()))));
    }
  }
}

Traits SuiteChecker::check_job(const Test& test, const Row& row) {
  std::vector<std::pair<std::string, yaml::Node>> shared;
  const JobHooks hooks{
      .shared =
          [&](std::string_view name, const yaml::Node& at) {
            shared.emplace_back(name, at);
            return fmt::format("<the shared folder of {}>", name);
          },
      .missing =
          [&](std::string_view key, const yaml::Node& at) {
            if (std::ranges::count(test.matrix.axes, key) == 0) return;
            checker_.warn(
                at, fmt::format("matrix.{} is empty in job {}; give it a value in the job's \"include\" entry", key,
                                row.name));
          }};
  ResolvedJob job = resolve_job(document_, test, row, hooks);
  checker_.check(test.written, job.settings, job.spec);
  for (const StackSpec* used : stacks_of(job.spec)) {
    const yaml::Entry* stack = document_.stacks.find(used->name);
    if (stack != nullptr && used->is_system()) reject_stack_without_software(*stack);
    add_stack(*used);
  }
  for (const Role& role : job.spec.roles) roles_on_targets_[job.spec.where.target.name].insert(role.name);
  Traits traits{std::move(job.spec.tags), read_needs(job.settings, document_.tests)};
  if (const yaml::Node* schedule = job.settings.find("schedule")) traits.schedules = read_schedules(*schedule);
  for (const auto& [name, at] : shared) {
    const auto need = std::ranges::find(traits.needs, name, [](const Need& each) { return each.at.text(); });
    if (need == traits.needs.end()) {
      at.reject(fmt::format("test {} does not need {}; add it to \"needs\"", in_quotes(test.name()), in_quotes(name)));
    }
    need->shared_at = at;
  }
  return traits;
}

}  // namespace shakedown::suite
