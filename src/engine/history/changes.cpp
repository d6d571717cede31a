#include "engine/history/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "judge/changed/changed.h"
#include "judge/diff/programs.h"
#include "model/comparison/programs.h"
#include "model/roles.h"
#include "stack/build/lock.h"

namespace shakedown::engine {
namespace {

// Jobs' folders are RUNS/<run>/<job>/, with attempt-<number> inside.
std::string masked_folders(std::string text, const std::string& runs) {
  const std::string mark = "<a job's folder>";
  for (size_t at = text.find(runs); at != std::string::npos; at = text.find(runs, at + 1)) {
    size_t end = text.find_first_not_of("0123456789/", at + runs.size());
    if (end != std::string::npos && text.compare(end, 8, "attempt-") == 0)
      end = text.find_first_not_of("0123456789", end + 8);
    text.replace(at, end - at, mark);
  }
  return text;
}

std::map<std::string, std::string> variables_set_by(const JobSpec& spec) {
  std::map<std::string, std::string> variables;
  for (const auto& [name, value] : spec.work.env) {
    if (value) variables[name] = *value;
  }
  return variables;
}

// A package built from source can change while its version does not.
void add_source_changes(const stack::Lock& before, const stack::Lock& after, std::vector<Change>& changes) {
  for (const stack::LockedPackage& now : after.packages) {
    const auto then = std::ranges::find(before.packages, now.name, &stack::LockedPackage::name);
    if (then == before.packages.end()) continue;
    if (!now.origin.commit.empty() && !then->origin.commit.empty() && now.origin.commit != then->origin.commit) {
      changes.push_back({ChangeKind::commit, now.name, then->origin.commit, now.origin.commit});
    } else if (now.version == then->version && now.origin.digest != then->origin.digest) {
      const auto with_content = [](const stack::LockedPackage& package) {
        return package.version + " (content " + package.origin.digest.substr(0, 8) + ")";
      };
      changes.push_back({ChangeKind::package, now.name, with_content(*then), with_content(now)});
    }
  }
}

// Of a role, by its specification and its own lock. The job's provenance is that of its leading role alone.
Provenance provenance_of_role(const fs::path& home, const JobRecord& job, const Role& role,
                              std::optional<stack::Lock>& lock) {
  Provenance provenance{.image = role.image,
                        .hardware = fmt::format("{} of {}", count_of(role.total_hosts(), "host"),
                                                role.accelerator.empty() ? "no accelerator" : role.accelerator)};
  for (const auto& [name, value] : role.env) {
    if (value) provenance.env[name] = *value;
  }
  lock = role.stack && !role.stack->lock.empty() ? stack::find_lock(home, role.stack->lock) : std::nullopt;
  if (lock) {
    provenance.python = lock->python;
    provenance.packages = std::make_shared<Packages>(stack::packages_of(*lock));
  }
  return without_job_folders(std::move(provenance), job);
}

// Each is named as in "role server: jax".
void add_role_changes(const fs::path& home, const JobRecord& before, const JobRecord& after,
                      std::vector<Change>& changes) {
  for (const Role& now : after.spec.roles) {
    const auto then = std::ranges::find(before.spec.roles, now.name, &Role::name);
    if (then == before.spec.roles.end()) continue;
    std::optional<stack::Lock> old_lock, new_lock;
    std::vector<Change> own = judge::changes_between(provenance_of_role(home, before, *then, old_lock),
                                                     provenance_of_role(home, after, now, new_lock));
    if (old_lock && new_lock) add_source_changes(*old_lock, *new_lock, own);
    for (Change& change : own) {
      if (change.kind == ChangeKind::command || std::ranges::count(changes, change) > 0) continue;
      change.name = fmt::format("role {}: {}", now.name, change.name);
      changes.push_back(std::move(change));
    }
  }
}

}  // namespace

Provenance without_job_folders(Provenance provenance, const JobRecord& job) {
  const std::string runs = job.folder.parent_path().parent_path().native() + "/";
  for (auto& [name, value] : provenance.env) value = masked_folders(value, runs);
  provenance.setup = masked_folders(shown_setup(job.spec), runs);
  provenance.run = masked_folders(shown_run(job.spec), runs);
  return provenance;
}

std::string failure_text_of(const JobRecord& job) {
  if (!job.failure) return "";
  // Other hints are advice, which names what might help and not what happened.
  std::string text = job.failure->cause == Cause::version_conflict ? job.failure->hint + "\n" : "";
  for (const Citation& citation : job.failure->evidence) text += citation.text + "\n";
  return text;
}

bool was_observed(const JobRecord& job) {
  return std::ranges::any_of(job.provenance.machines, [](const std::string& machine) { return !machine.empty(); });
}

std::vector<Change> changes_between_jobs(const fs::path& home, const JobRecord& before, const JobRecord& after) {
  const auto provenance_of = [&](const JobRecord& job) {
    Provenance provenance = job.provenance;
    if (!was_observed(before) || !was_observed(after)) provenance.env = variables_set_by(job.spec);
    return without_job_folders(std::move(provenance), job);
  };
  std::vector<Change> changes = judge::changes_between(provenance_of(before), provenance_of(after));
  if (before.spec.work.stack.lock != after.spec.work.stack.lock) {
    const auto old_lock = stack::find_lock(home, before.spec.work.stack.lock);
    const auto new_lock = stack::find_lock(home, after.spec.work.stack.lock);
    if (old_lock && new_lock) {
      add_source_changes(*old_lock, *new_lock, changes);
      for (Change& change : changes_in(ChangeKind::image, old_lock->arguments, new_lock->arguments)) {
        change.name.insert(0, "ARG ");
        changes.push_back(std::move(change));
      }
    }
  }
  add_role_changes(home, before, after, changes);
  if (before.spec.work.stack.stage != after.spec.work.stack.stage)
    changes.push_back({ChangeKind::image, "stage", before.spec.work.stack.stage, after.spec.work.stack.stage});
  if (before.spec.where.accelerator != after.spec.where.accelerator)
    changes.push_back(
        {ChangeKind::machine, "accelerator", before.spec.where.accelerator, after.spec.where.accelerator});
  // What the workload sets for itself is missing from a job that crashed before that.
  std::erase_if(changes, [&](const Change& change) {
    const std::string variable = change.name.substr(0, change.name.find(' '));
    return after.failure && change.kind == ChangeKind::env && before.provenance.own_env.contains(variable) &&
           !after.provenance.own_env.contains(variable) && !change.after;
  });
  judge::rank_changes(changes, failure_text_of(after));
  return changes;
}

std::vector<Change> changed_programs(const JobRecord& before, const JobRecord& after) {
  namespace programs = evidence::programs;
  if (!fs::exists(before.folder) || !fs::exists(after.folder)) return {};
  std::vector<std::string> warnings;
  const std::array files = {programs::find_program_files(before.folder, warnings),
                            programs::find_program_files(after.folder, warnings)};
  if (files[0].empty() || files[1].empty()) return {};
  const auto compared = judge::compare_programs(programs::load_sides(files, warnings), {});
  if (!compared) return {};
  std::vector<Change> changes;
  for (const ComparedProgram& program : compared->programs) {
    // A job that failed never compiled its later programs.
    if (program.comparison.verdict != Sameness::different || (program.names[1].empty() && after.failure)) continue;
    const auto file = [&](size_t side) {
      return program.names[side].empty() ? std::nullopt : std::optional(program.files[side]);
    };
    changes.push_back({ChangeKind::hlo, program.names[program.names[1].empty() ? 0 : 1], file(0), file(1)});
  }
  return changes;
}

}  // namespace shakedown::engine
