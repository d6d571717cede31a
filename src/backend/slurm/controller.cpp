#include "backend/slurm/controller.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace shakedown::backend::slurm {

bool Job::is_over() const {
  constexpr std::array kFinal = {"COMPLETED", "FAILED",    "CANCELLED",     "TIMEOUT", "NODE_FAIL",
                                 "BOOT_FAIL", "PREEMPTED", "OUT_OF_MEMORY", "DEADLINE"};
  return std::ranges::count(kFinal, state) > 0;
}

ProgramResult call(std::vector<std::string> arguments, const EnvChanges& env) {
  Program program{std::move(arguments), {}, env};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::string_view(*entry).find('='));
    const bool login = name.starts_with("SLURM_CONF") || name == "SLURM_JWT";
    for (const char* prefix : {"SLURM_", "SQUEUE_", "SCANCEL_", "SINFO_", "SACCT_"}) {
      if (name.starts_with(prefix) && !login) program.env[name] = std::nullopt;
    }
  }
  return run_program(program, {.timeout = std::chrono::minutes(2)});
}

bool is_passing_trouble(const ProgramResult& result) {
  constexpr std::array kPassing = {"Unable to contact slurm controller",
                                   "Socket timed out",
                                   "temporarily un",
                                   "Zero Bytes were transmitted",
                                   "Connection refused",
                                   "Connection reset",
                                   "Transport endpoint",
                                   "in standby mode",
                                   "MaxSubmit"};
  return result.cut_short ||
         std::ranges::any_of(kPassing, [&](const char* text) { return contains(result.err, text); });
}

std::string complaint_of(const ProgramResult& result) { return replace_all(trim(result.err), "\n", "; "); }

JobsByName parse_jobs(std::string_view squeue_output) {
  JobsByName jobs;
  for (const std::string_view line : split_lines(squeue_output)) {
    const auto fields = split(line, '|');
    if (fields.size() != 7) continue;
    const std::vector<std::string> texts(fields.begin(), fields.end());
    // The components of a heterogeneous job are 12+0, 12+1 and so on.
    jobs.emplace(texts[2],
                 Job{texts[0].substr(0, texts[0].find('+')), texts[1], texts[3], texts[4], texts[5], texts[6]});
  }
  return jobs;
}

std::optional<JobsByName> list_jobs() {
  const ProgramResult answer = call({"squeue", "--noheader", "--all", "--states=all",
                                     "--user=" + std::to_string(getuid()), "--format=%i|%T|%j|%k|%P|%S|%r"});
  return answer.ok() ? std::optional(parse_jobs(answer.out)) : std::nullopt;
}

Places parse_places(std::string_view squeue_output) {
  std::map<std::string_view, std::vector<std::string_view>> queues;
  for (const std::string_view line : split_lines(squeue_output)) {
    if (const auto fields = split(line, '|'); fields.size() == 2) queues[fields[1]].push_back(fields[0]);
  }
  Places places;
  for (const auto& [partition, ids] : queues) {
    for (size_t i = 0; i < ids.size(); ++i) places.emplace(ids[i], fmt::format("{} of {}", i + 1, ids.size()));
  }
  return places;
}

Places list_places(const std::set<std::string>& partitions) {
  // --priority lists a job once for each of its partitions.
  const std::string names = join(std::vector(partitions.begin(), partitions.end()), ",");
  return parse_places(call({"squeue", "--noheader", "--states=pending", "--priority", "--sort=-p,i",
                            "--partition=" + names, "--format=%i|%P"})
                          .out);
}

std::string recorded_state(const std::string& id) {
  for (const char* source : {"--allocations", "--completion"}) {
    const ProgramResult answer = call({"sacct", source, "--noheader", "--parsable2", "--format=state", "--jobs=" + id});
    const auto lines = split_lines(answer.out);
    // "CANCELLED by 1000"
    if (answer.ok() && !lines.empty()) return std::string(split(lines.back(), ' ')[0]);
  }
  return "";
}

std::vector<std::string> lost_nodes(const std::vector<std::string>& nodes) {
  const ProgramResult answer =
      call({"sinfo", "--noheader", "--all", "--Node", "--format=%N %t", "--nodes=" + join(nodes, ",")});
  std::vector<std::string> lost;
  for (const std::string_view line : split_lines(answer.out)) {
    const std::string_view state = line.substr(line.find(' ') + 1);
    if (state.starts_with("down") || state.starts_with("fail") || state.ends_with('*'))
      lost.emplace_back(line.substr(0, line.find(' ')));
  }
  return lost;
}

}  // namespace shakedown::backend::slurm
