#include "engine/bisect/differences.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"
#include "engine/history/changes.h"
#include "judge/changed/changed.h"
#include "judge/changed/flags.h"
#include "model/roles.h"
#include "protocol/places.h"

namespace shakedown::engine {
namespace {

// The suite's variables, and those that the job inherited from whoever started it. An image brings its own.
std::map<std::string, std::string> variables_to_repeat(const JobRecord& job, bool with_inherited) {
  std::map<std::string, std::string> variables;
  if (with_inherited) variables = job.provenance.env;
  // A trial's workload sets its own again, and one that crashed may never have got that far.
  for (const auto& [name, given] : job.provenance.own_env) {
    if (given && with_inherited) variables[name] = *given;
    if (!given) variables.erase(name);
  }
  // The workload itself made these, from where its stack lay.
  std::erase_if(variables, [](const auto& each) { return contains(each.second, protocol::kStackFolderMark); });
  // A role's own come with that role.
  for (const Role& role : job.spec.roles) {
    for (const auto& [name, value] : role.env) variables.erase(name);
  }
  for (const auto& [name, value] : job.spec.work.env) {
    if (value) variables[name] = *value;
    if (!value) variables.erase(name);
  }
  return variables;
}

std::string settings_text(const JobSpec& spec) {
  std::string text = fmt::format("steps {}, warmup {}, processes {}{}",
                                 spec.checks.steps ? std::to_string(*spec.checks.steps) : "unset", spec.checks.warmup,
                                 spec.where.processes, spec.where.mpi ? " under mpi" : "");
  if (!spec.work.workdir.empty()) text += ", workdir " + spec.work.workdir;
  if (spec.where.resources.cpu) text += ", cpu " + format_number(*spec.where.resources.cpu);
  if (spec.where.resources.memory)
    text += ", memory " + format_bytes(static_cast<double>(*spec.where.resources.memory));
  if (spec.checks.timeout) text += ", timeout " + format_duration(*spec.checks.timeout);
  return text;
}

void take_settings(JobSpec& spec, const JobSpec& from) {
  spec.checks.steps = from.checks.steps;
  spec.checks.warmup = from.checks.warmup;
  spec.where.processes = from.where.processes;
  spec.where.mpi = from.where.mpi;
  spec.work.workdir = from.work.workdir;
  spec.where.resources = from.where.resources;
  spec.checks.timeout = from.checks.timeout;
}

std::string target_text(const JobSpec& spec) {
  return fmt::format("{}, {}{}", spec.where.target.name, count_of(spec.where.hosts_stood_for(), "host"),
                     spec.where.accelerator.empty() ? "" : " of " + spec.where.accelerator);
}

void take_target(JobSpec& spec, const JobSpec& from) {
  spec.where.target = from.where.target;
  spec.where.accelerator = from.where.accelerator;
  spec.where.hardware = from.where.hardware;
  if (spec.roles.empty()) spec.where.hosts = from.where.hosts;
  spec.where.slices = from.where.slices;
  spec.where.compiled_for = from.where.compiled_for;
}

// All of a role but its scripts, in a few words that differ where it does.
std::string role_text(Role role) {
  role.run = role.setup = "";
  return fmt::format("{} on {} ({})", role.stack ? "stack " + role.stack->name : "the job's stack",
                     count_of(role.total_hosts(), "host"), sha256_hex(dump_json(role)).substr(0, 8));
}

void take_from_roles(JobSpec& spec, const JobSpec& from, const Lever& lever) {
  for (Role& role : spec.roles) {
    const auto other = std::ranges::find(from.roles, role.name, &Role::name);
    if (other == from.roles.end()) continue;
    if (lever.kind == Lever::Kind::run) role.run = other->run;
    if (lever.kind == Lever::Kind::setup) role.setup = other->setup;
    if (lever.kind != Lever::Kind::role || lever.change.name != "role " + role.name) continue;
    spec.where.hosts += other->total_hosts() - role.total_hosts();
    const Role scripts = std::exchange(role, *other);
    role.run = scripts.run;
    role.setup = scripts.setup;
  }
}

std::string commit_text(const GitState& git) { return git.commit + (git.dirty && !git.commit.empty() ? "-dirty" : ""); }

const stack::LockedPackage* locked(const stack::Lock& lock, const std::string& name) {
  const auto found = std::ranges::find(lock.packages, name, &stack::LockedPackage::name);
  return found == lock.packages.end() ? nullptr : &*found;
}

std::optional<Lever> package_lever(const std::string& name, const stack::LockedPackage* before,
                                   const stack::LockedPackage* after) {
  const auto version_of = [](const stack::LockedPackage* package) {
    return package != nullptr ? std::optional(package->version) : std::nullopt;
  };
  if (before != nullptr && after != nullptr) {
    if (before->version == after->version && before->origin == after->origin && before->url == after->url)
      return std::nullopt;
    if (!before->origin.commit.empty() && !after->origin.commit.empty() &&
        before->origin.commit != after->origin.commit) {
      return Lever{Lever::Kind::source, {ChangeKind::commit, name, before->origin.commit, after->origin.commit}};
    }
  }
  return Lever{Lever::Kind::package, {ChangeKind::package, name, version_of(before), version_of(after)}};
}

bool is_of_the_stack(const Lever& lever) {
  return lever.kind >= Lever::Kind::stack && lever.kind <= Lever::Kind::source;
}

void add_missing(std::vector<std::string>& list, const std::vector<std::string>& more) {
  for (const std::string& item : more) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
  }
}

// New packages go first and dropped ones last, so that each mix on the way has what its packages need.
std::vector<Lever> in_search_order(std::vector<Lever> levers, const std::vector<Change>& ranked) {
  sort_by(levers, [&](const Lever& lever) {
    if (lever.kind == Lever::Kind::package && !lever.change.before) return std::pair<int, size_t>(1, 0);
    if (lever.kind == Lever::Kind::package && !lever.change.after) return std::pair<int, size_t>(4, 0);
    const auto same = [&](const Change& change) {
      return change.kind == lever.change.kind && change.name == lever.change.name;
    };
    int stage = lever.kind == Lever::Kind::source ? 3 : lever.kind <= Lever::Kind::run ? 0 : 2;
    if (lever.is_mentioned && lever.kind != Lever::Kind::source) stage = -1;
    return std::pair<int, size_t>(stage, std::ranges::find_if(ranked, same) - ranked.begin());
  });
  return levers;
}

}  // namespace

std::string Lever::name() const { return fmt::format("{}:{}", name_of(change.kind), change.name); }

Differences::Differences(fs::path home, JobRecord good, JobRecord bad)
    : home_(std::move(home)), good_(std::move(good)), bad_(std::move(bad)) {
  if (!std::ranges::equal(good_.spec.roles, bad_.spec.roles, {}, &Role::name, &Role::name))
    reject("jobs {} and {} do not have the same roles, so no trial can be a mix of the two", good_.id, bad_.id);
  const bool inherits = good_.provenance.image.empty() && bad_.provenance.image.empty() &&
                        good_.spec.where.target.backend == bad_.spec.where.target.backend && was_observed(good_) &&
                        was_observed(bad_);
  good_env_ = variables_to_repeat(good_, inherits);
  bad_env_ = variables_to_repeat(bad_, inherits);
  if (!good_.spec.work.stack.lock.empty() && !bad_.spec.work.stack.lock.empty()) {
    good_lock_ = stack::find_lock(home_, good_.spec.work.stack.lock);
    bad_lock_ = stack::find_lock(home_, bad_.spec.work.stack.lock);
  }
  std::vector<Lever> levers;
  add_job_levers(levers);
  add_stack_levers(levers);
  const std::vector<Change> ranked = changes_between_jobs(home_, good_, bad_);
  for (Lever& lever : levers) lever.is_mentioned = judge::is_mentioned_in(failure_text_of(bad_), lever.change);
  levers_ = in_search_order(std::move(levers), ranked);

  const bool whole_stack = std::ranges::any_of(levers_, [](const Lever& lever) {
    return lever.kind >= Lever::Kind::stack && lever.kind <= Lever::Kind::python;
  });
  for (const Change& change : ranked) {
    const std::string variable = change.name.substr(0, change.name.find(' '));
    if (change.kind == ChangeKind::env &&
        (good_.provenance.own_env.contains(variable) || bad_.provenance.own_env.contains(variable)))
      continue;
    const bool has_lever =
        std::ranges::any_of(levers_, [&](const Lever& lever) { return lever.change.name == change.name; });
    const bool comes_with_another = change.kind == ChangeKind::image || change.name == "accelerator" ||
                                    change.name.starts_with("role ") ||
                                    (whole_stack && change.kind != ChangeKind::machine);
    if (!has_lever && !comes_with_another) not_varied_.push_back(change);
  }
}

void Differences::add_job_levers(std::vector<Lever>& levers) const {
  const auto comparable = [](const JobRecord& job, const Variables& env) {
    return without_job_folders({.env = env}, job);
  };
  for (Change& change : judge::changes_between(comparable(good_, good_env_), comparable(bad_, bad_env_))) {
    const Lever::Kind script = change.name == "run" ? Lever::Kind::run : Lever::Kind::setup;
    const Lever::Kind variable = contains(change.name, " ") ? Lever::Kind::flag : Lever::Kind::variable;
    levers.push_back({change.kind == ChangeKind::command ? script : variable, std::move(change)});
  }
  const auto add = [&](Lever::Kind kind, ChangeKind change, const std::string& name, const std::string& before,
                       const std::string& after) {
    if (before != after && !before.empty() && !after.empty()) levers.push_back({kind, {change, name, before, after}});
  };
  add(Lever::Kind::settings, ChangeKind::command, "settings", settings_text(good_.spec), settings_text(bad_.spec));
  add(Lever::Kind::target, ChangeKind::machine, "target", target_text(good_.spec), target_text(bad_.spec));
  for (const Role& role : bad_.spec.roles) {
    const auto good = std::ranges::find(good_.spec.roles, role.name, &Role::name);
    if (good != good_.spec.roles.end())
      add(Lever::Kind::role, ChangeKind::command, "role " + role.name, role_text(*good), role_text(role));
  }
  add(Lever::Kind::suite_commit, ChangeKind::commit, "suite", commit_text(good_.provenance.git),
      commit_text(bad_.provenance.git));
}

void Differences::add_stack_levers(std::vector<Lever>& levers) const {
  const StackSpec& before = good_.spec.work.stack;
  const StackSpec& after = bad_.spec.work.stack;
  if (!good_lock_ || !bad_lock_) {
    if (before == after || (before.is_system() && after.is_system())) return;
    if (!before.image.empty() && !after.image.empty() && before.image != after.image) {
      return levers.push_back({Lever::Kind::image, {ChangeKind::image, "image", before.image, after.image}});
    }
    const auto text = [](const StackSpec& spec) {
      return spec.name + (spec.pip.empty() ? "" : ": " + join(spec.pip, " "));
    };
    return levers.push_back({Lever::Kind::stack, {ChangeKind::package, "stack", text(before), text(after)}});
  }
  std::set<std::string> names;
  for (const auto* lock : {&*good_lock_, &*bad_lock_}) {
    for (const stack::LockedPackage& package : lock->packages) names.insert(package.name);
  }
  const size_t others = levers.size();
  for (const std::string& name : names) {
    if (auto lever = package_lever(name, locked(*good_lock_, name), locked(*bad_lock_, name)))
      levers.push_back(std::move(*lever));
  }
  // Otherwise the base alone would be blamed for what a build argument did.
  const bool built_alike = good_lock_->arguments == bad_lock_->arguments && before.stage == after.stage;
  if (good_lock_->base != bad_lock_->base && built_alike) {
    levers.push_back({Lever::Kind::image, {ChangeKind::image, "image", good_lock_->base, bad_lock_->base}});
  } else if (good_lock_->image != bad_lock_->image &&
             (levers.size() == others || before.setup != after.setup || !built_alike)) {
    levers.push_back({Lever::Kind::stack, {ChangeKind::image, "image", good_lock_->image, bad_lock_->image}});
  } else if (good_lock_->python != bad_lock_->python) {
    levers.push_back({Lever::Kind::python, {ChangeKind::package, "python", good_lock_->python, bad_lock_->python}});
  } else if (good_lock_->conda != bad_lock_->conda) {
    levers.push_back({Lever::Kind::python, {ChangeKind::package, "conda packages", before.lock, after.lock}});
  }
}

JobSpec Differences::spec_for(const std::vector<Setting>& settings) const {
  JobSpec spec = bad_.spec;
  for (const auto& [name, value] : bad_env_) spec.work.env[name] = value;
  for (size_t i = 0; i < levers_.size(); ++i) {
    const Lever::Kind kind = levers_[i].kind;
    if (kind == Lever::Kind::variable || kind == Lever::Kind::flag) set_variable(spec, levers_[i], settings[i].bad);
    if (settings[i].bad) continue;
    if (kind == Lever::Kind::setup) spec.work.setup = good_.spec.work.setup;
    if (kind == Lever::Kind::run) spec.work.run = good_.spec.work.run;
    take_from_roles(spec, good_.spec, levers_[i]);
    if (kind == Lever::Kind::settings) take_settings(spec, good_.spec);
    if (kind == Lever::Kind::target) take_target(spec, good_.spec);
  }
  set_stack(spec, settings);
  return spec;
}

void Differences::set_variable(JobSpec& spec, const Lever& lever, bool bad) const {
  const size_t space = lever.change.name.find(' ');
  const std::string variable = lever.change.name.substr(0, space);
  const Variables& side = bad ? bad_env_ : good_env_;
  const auto found = side.find(variable);
  std::optional<std::string>& value = spec.work.env[variable];
  if (lever.kind == Lever::Kind::variable) {
    value = found == side.end() ? std::nullopt : std::optional(found->second);
  } else if (!bad) {
    value = judge::take_flag(value.value_or(""), lever.change.name.substr(space + 1),
                             found == side.end() ? "" : found->second);
  }
  if (lever.kind == Lever::Kind::flag && value == "") value.reset();
}

void Differences::set_stack(JobSpec& spec, const std::vector<Setting>& settings) const {
  bool any_good = false, any_bad = false, any_between = false, good_ground = false;
  for (size_t i = 0; i < levers_.size(); ++i) {
    if (!is_of_the_stack(levers_[i])) continue;
    (settings[i].bad ? any_bad : any_good) = true;
    any_between |= !settings[i].between.empty();
    good_ground |= !settings[i].bad && levers_[i].kind <= Lever::Kind::python;
    if (levers_[i].kind == Lever::Kind::image && !settings[i].between.empty())
      spec.work.stack.image = settings[i].between;
  }
  if (good_ground || (any_good && !any_bad)) spec.work.stack = good_.spec.work.stack;
  if (!any_between && !(any_good && any_bad)) return;
  // A mix is on purpose not the stack that either job asked for.
  spec.work.stack.verify.clear();
  spec.work.stack.lock = good_lock_ && bad_lock_ ? stack::save_lock(home_, mixed_lock(settings)) : "";
}

stack::Lock Differences::mixed_lock(const std::vector<Setting>& settings) const {
  stack::Lock lock = *bad_lock_;
  lock.image.clear();
  add_missing(lock.indexes.extra, good_lock_->indexes.extra);
  add_missing(lock.indexes.find_links, good_lock_->indexes.find_links);
  for (size_t i = 0; i < levers_.size(); ++i) {
    const auto& [kind, change, is_mentioned] = levers_[i];
    const Setting& setting = settings[i];
    if (!is_of_the_stack(levers_[i])) continue;
    const auto package = std::ranges::find(lock.packages, change.name, &stack::LockedPackage::name);
    if (!setting.between.empty()) {
      if (kind == Lever::Kind::image) lock.base = setting.between;
      if (kind == Lever::Kind::source) package->origin.commit = setting.between;
      if (kind == Lever::Kind::package)
        *package = {.name = change.name, .version = setting.between, .index = package->index};
    } else if (!setting.bad && kind <= Lever::Kind::python) {
      lock.base = good_lock_->base;
      lock.arguments = good_lock_->arguments;
      lock.python = good_lock_->python;
      lock.conda = good_lock_->conda;
      lock.provided = good_lock_->provided;
    } else if (!setting.bad) {
      if (package != lock.packages.end()) lock.packages.erase(package);
      if (const stack::LockedPackage* before = locked(*good_lock_, change.name)) lock.packages.push_back(*before);
    }
  }
  std::ranges::sort(lock.packages, {}, &stack::LockedPackage::name);
  return lock;
}

std::string Differences::commit_for(const std::vector<Setting>& settings) const {
  for (size_t i = 0; i < levers_.size(); ++i) {
    if (levers_[i].kind != Lever::Kind::suite_commit) continue;
    if (!settings[i].between.empty()) return settings[i].between;
    if (!settings[i].bad) return commit_text(good_.provenance.git);
  }
  return commit_text(bad_.provenance.git);
}

}  // namespace shakedown::engine
