#include "suite/jobs/test.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/shards.h"
#include "suite/jobs/roles.h"
#include "suite/keys/fixture.h"
#include "suite/keys/parse.h"
#include "suite/keys/pathways.h"

namespace shakedown::suite {
namespace {

// A var may decide whether such a condition holds, so it need not hold today.
bool depends_on_values(const yaml::Entry& condition, const Test& test) {
  bool depends = false;
  for_each_reference(condition.value, [&](const Reference&) { depends = true; });
  return depends || std::ranges::any_of(test.matrix.cells, [&](const auto& cell) {
           return cell->templated && cell->key() == condition.name();
         });
}

void check_condition(const yaml::Entry& condition, const Test& test) {
  std::vector<std::string> known;
  for (const auto& cell : test.matrix.cells) {
    if (cell->key() == condition.name()) known.push_back(cell->value);
  }
  for (const yaml::Node& value : items_of(condition.value, "a condition")) {
    if (std::ranges::count(known, value.text()) > 0) continue;
    value.reject(fmt::format("this override matches no job: axis {} has no value {}{}", in_quotes(condition.name()),
                             in_quotes(value.text()), suggest(value.text(), known)));
  }
}

// The job's name would say one stack, and the job would run on another.
void check_keeps_names_true(const Override& override, const Row& row) {
  for (const yaml::Entry& entry : override.settings.entries()) {
    const Cell* cell = sets_a_key(entry.name()) ? row.find(entry.name()) : nullptr;
    if (cell == nullptr || !cell->in_name) continue;
    entry.key.reject(
        fmt::format("an override cannot change {}, which is in the name of job {}; use \"exclude\" and "
                    "\"include\" in the matrix",
                    in_quotes(entry.name()), row.name));
  }
}

Override read_override(const yaml::Node& entry, const Test& test, const SuiteValues& values) {
  check_override_keys(entry, test.name());
  const yaml::Node* when = entry.find("when");
  if (when == nullptr || when->entries("\"when\"").empty()) {
    entry.reject("an override must say which jobs it is for; add \"when: {AXIS: VALUE}\"");
  }
  std::vector<yaml::Entry> settings = entry.entries();
  std::erase_if(settings, [](const yaml::Entry& setting) { return setting.name() == "when"; });
  Override result{.settings = make_map(entry.place(), std::move(settings))};
  bool must_match = true;
  for (const yaml::Entry& condition : when->entries()) {
    const std::string& key = condition.name();
    if (std::ranges::count(test.matrix.keys, key) == 0) reject_axis(condition.key, key, test.name(), test.matrix.keys);
    result.when.push_back({key, expand(condition.value, values.lookup()).texts(in_quotes(key))});
    if (depends_on_values(condition, test)) {
      must_match = false;
    } else {
      check_condition(condition, test);
    }
  }
  const auto first = std::ranges::find_if(test.matrix.rows, [&](const Row& row) { return result.applies_to(row); });
  if (first != test.matrix.rows.end()) {
    check_keeps_names_true(result, *first);
  } else if (must_match) {
    when->reject("this override matches no job: none has all these values; correct it, or remove it");
  }
  return result;
}

// Answers the references of one job.
class JobScope {
 public:
  JobScope(const Document& document, const Test& test, const Row& row, const JobHooks& hooks)
      : document_(document), test_(test), row_(row), hooks_(hooks) {}

  // `script` is the `run` or `setup` that the value goes into, if any.
  Lookup lookup(const yaml::Entry* script = nullptr, const Cell* within = nullptr) const {
    return [this, script, within](const Reference& reference, const yaml::Node& at) -> std::optional<std::string> {
      if (reference.kind == Reference::Kind::matrix) return matrix_value(reference.name, at, script, within);
      if (reference.kind == Reference::Kind::shared) {
        return hooks_.shared ? std::optional(hooks_.shared(reference.name, at)) : std::nullopt;
      }
      if (reference.kind == Reference::Kind::var && script != nullptr) reject_pasting(reference.name, *script, within);
      return document_.values.look_up(reference, at);
    };
  }

  const Row& row() const { return row_; }

  Matrix matrix() const {
    Matrix result;
    result.reserve(row_.cells.size());
    for (const Cell* cell : row_.cells) {
      result.push_back({cell->key(), value_of(*cell, nullptr), cell->literal, cell->in_name});
    }
    return result;
  }

 private:
  std::string value_of(const Cell& cell, const yaml::Entry* script) const {
    return cell.templated ? expand_text(cell.written.value, lookup(script, &cell)) : cell.value;
  }

  std::string matrix_value(std::string_view key, const yaml::Node& at, const yaml::Entry* script,
                           const Cell* within) const {
    const Cell* cell = row_.find(key);
    if (cell == nullptr) {
      if (std::ranges::count(test_.matrix.keys, key) == 0) reject_axis(at, key, test_.name(), test_.matrix.keys);
      if (hooks_.missing) hooks_.missing(key, at);
      return "";
    }
    if (within != nullptr && cell->per_job) {
      at.reject(fmt::format("matrix.{} depends on the job too, so no matrix value can use it; write it out", key));
    }
    return value_of(*cell, script);
  }

  [[noreturn]] static void reject_pasting(std::string_view var, const yaml::Entry& script, const Cell* within) {
    const std::string source = within != nullptr ? "matrix." + within->key() : fmt::format("vars.{}", var);
    script.value.reject(
        fmt::format("\"{}\" cannot use {}{}: text from outside the suite is never pasted into a command; add "
                    "env: {{NAME: \"${{{{ {} }}}}\"}} and write \"$NAME\" in the script",
                    script.name(), source, within != nullptr ? fmt::format(", which holds vars.{}", var) : "", source));
  }

  const Document& document_;
  const Test& test_;
  const Row& row_;
  const JobHooks& hooks_;
};

// Of a test's settings, or a role's.
yaml::Node with_values(const yaml::Node& settings, const JobScope& scope) {
  std::vector<yaml::Entry> entries;
  entries.reserve(settings.entries().size());
  for (const yaml::Entry& entry : settings.entries()) {
    if (entry.name() == "matrix" || entry.name() == "overrides") continue;
    if (entry.name() == "roles" && entry.value.is_map()) {
      std::vector<yaml::Entry> roles = entry.value.entries();
      for (yaml::Entry& role : roles) role.value = role.value.is_map() ? with_values(role.value, scope) : role.value;
      entries.push_back({entry.key, make_map(entry.value.place(), std::move(roles))});
      continue;
    }
    const bool script = entry.name() == "run" || entry.name() == "setup" || entry.name() == "compile" ||
                        (entry.name() == "resume" && entry.value.is_map() && entry.value.find("run") != nullptr);
    entries.push_back({entry.key, expand(entry.value, scope.lookup(script ? &entry : nullptr))});
  }
  return make_map(settings.place(), std::move(entries));
}

yaml::Node settings_of(const Test& test, const Row& row, const JobScope& scope) {
  std::vector<yaml::Entry> from_axes;
  for (const Cell* cell : row.cells) {
    if (sets_a_key(cell->key())) from_axes.push_back(cell->written);
  }
  yaml::Node settings = test.written.value;
  if (!from_axes.empty()) settings = merged(settings, make_map(settings.place(), std::move(from_axes)));
  for (const Override& override : test.overrides) {
    if (override.applies_to(row)) settings = merged(settings, override.settings);
  }
  return with_values(settings, scope);
}

// The definition that the key `kind` names; none for a built-in one that the suite leaves as it is.
const yaml::Entry* definition_for(const yaml::Node& settings, const char* kind, const Definitions& definitions,
                                  const std::string& built_in) {
  const yaml::Node* name = settings.find(kind);
  if (name == nullptr) return definitions.find(built_in);
  if (name->is_list()) name->reject(fmt::format("a job has one {0}; for several, put \"{0}\" under \"matrix\"", kind));
  definitions.require(*name);
  return definitions.find(name->text());
}

void add_hardware(AcceleratorCatalogue& catalogue, const yaml::Node& target, ResolvedJob& job) {
  JobSpec& spec = job.spec;
  const yaml::Node* own = job.settings.find("accelerator");
  spec.where.hardware =
      catalogue.find(own != nullptr ? *own : target.at("accelerator"), spec.where.target.kubernetes.has_value());
  const int implied = spec.where.hardware->hosts;
  if (implied == 0) return;
  if (const yaml::Node* hosts = job.settings.find("hosts"); hosts != nullptr && spec.where.hosts != implied) {
    hosts->reject(
        fmt::format("a slice of {} has {}, not {}; remove \"hosts\", or use \"slices\" or another accelerator",
                    spec.where.accelerator, count_of(implied, "host"), spec.where.hosts));
  }
  spec.where.hosts = implied;
}

struct Wanted {
  yaml::Node settings;
  bool with_hardware = true;
  std::optional<const yaml::Entry*> stack;  // in place of the one that the settings name
};

JobSpec resolve_settings(const Document& document, const Test& test, const Row& row, const JobScope& scope,
                         const Wanted& wanted) {
  ResolvedJob job{wanted.settings, {.name = row.name, .test = test.name(), .matrix = scope.matrix()}};
  job.spec.work.source = document.file.parent_path();
  job.spec.checks.strict = document.strict;
  job.spec.checks.signatures = document.signatures.json;
  job.spec.checks.formats = document.formats.json;
  if (const yaml::Entry* stack =
          wanted.stack.value_or(definition_for(job.settings, "stack", document.stacks, kSystemStack))) {
    for (const yaml::Entry& entry : stack->value.entries()) {
      if (entry.name() == "setup") expand(entry.value, scope.lookup(&entry));  // rejects a var that comes by the matrix
    }
    parse_stack({stack->key, expand(stack->value, scope.lookup())}, job.spec);
  }
  yaml::Node target_settings;
  if (const yaml::Entry* target = definition_for(job.settings, "target", document.targets, kLocalTarget)) {
    target_settings = expand(target->value, scope.lookup());
    parse_target({target->key, target_settings}, job.spec);
  }
  parse_test(job.settings, job.spec);
  if (test.matrix.shards > 1) {
    job.spec.work.env[kShardVariable] = row.find(kShardAxis)->value;
    job.spec.work.env[kShardsVariable] = std::to_string(test.matrix.shards);
  }
  if (!wanted.with_hardware) job.spec.where.accelerator.clear();
  if (!job.spec.where.accelerator.empty()) add_hardware(*document.accelerators, target_settings, job);
  return std::move(job.spec);
}

void add_fixtures(const Document& document, const JobScope& scope, ResolvedJob& job) {
  const yaml::Node* uses = job.settings.find("uses");
  if (uses == nullptr) return;
  std::vector<FixtureSpec>& fixtures = job.spec.work.fixtures;
  for (const yaml::Node& name : items_of(*uses, "\"uses\"")) {
    document.fixtures.require(name);
    if (std::ranges::count(fixtures, name.text(), &FixtureSpec::name) > 0) continue;
    const yaml::Entry& written = *document.fixtures.find(name.text());
    std::vector<yaml::Entry> entries;
    entries.reserve(written.value.entries().size());
    for (const yaml::Entry& entry : written.value.entries()) {
      const Lookup of_the_job = scope.lookup(entry.name() == "up" || entry.name() == "down" ? &entry : nullptr);
      const auto lookup = [&](const Reference& reference, const yaml::Node& at) {
        const Cell* cell = reference.kind == Reference::Kind::matrix ? scope.row().find(reference.name) : nullptr;
        bool is_shared = reference.kind == Reference::Kind::shared;
        if (cell != nullptr)
          for_each_reference(cell->written.value,
                             [&](const Reference& inner) { is_shared |= inner.kind == Reference::Kind::shared; });
        if (is_shared)
          at.reject("a fixture runs on this machine, where a job's shared folder may not be; use that in the test");
        return of_the_job(reference, at);
      };
      entries.push_back({entry.key, expand(entry.value, lookup)});
    }
    fixtures.push_back(parse_fixture({written.key, make_map(written.value.place(), std::move(entries))}));
    fixtures.back().source = document.file.parent_path();
  }
}

}  // namespace

bool Override::applies_to(const Row& row) const {
  return std::ranges::all_of(when, [&](const Condition& condition) {
    const Cell* cell = row.find(condition.key);
    return cell != nullptr && std::ranges::find(condition.values, cell->value) != condition.values.end();
  });
}

bool sets_a_key(std::string_view axis) {
  return axis == "stack" || axis == "target" || axis == "accelerator" || axis == "hosts" || axis == "slices";
}

Test read_test(const yaml::Entry& written, const SuiteValues& values, Allowance& allowance,
               std::vector<std::string>& warnings) {
  check_test_keys(written);
  Test test{written, expand_matrix(written, values, allowance, warnings)};
  if (const yaml::Node* overrides = written.value.find("overrides")) {
    for (const yaml::Node& entry : overrides->items("\"overrides\"")) {
      test.overrides.push_back(read_override(entry, test, values));
    }
  }
  return test;
}

ResolvedJob resolve_job(const Document& document, const Test& test, const Row& row, const JobHooks& hooks) {
  const JobScope scope(document, test, row, hooks);
  const yaml::Node settings = settings_of(test, row, scope);
  const auto job_of = [&](const yaml::Node& its, bool with_hardware, bool own_stack) {
    return resolve_settings(document, test, row, scope, {its, with_hardware, own_stack ? std::nullopt : hooks.stack});
  };
  ResolvedJob job{settings,
                  settings.find("roles") != nullptr ? job_with_roles(settings, job_of) : job_of(settings, true, false)};
  add_pathways(settings, job.spec);
  add_fixtures(document, scope, job);
  return job;
}

Matrix matrix_of(const Document& document, const Test& test, const Row& row) {
  const JobHooks none;
  return JobScope(document, test, row, none).matrix();
}

}  // namespace shakedown::suite
