#include "cli/bisecting.h"

#include <unistd.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "report/history/bisection.h"
#include "report/run/reports.h"

namespace shakedown::cli {
namespace {

using AnswersByJob = std::map<JobId, BisectionAnswer>;

void print_run_with_answers(const RunRecord& run, const AnswersByJob& answers, const Common& common) {
  const std::string flags = home_flag_for(run.home);
  if (!common.json) {
    print_run(run, common);
    for (const auto& [job, answer] : answers) {
      if (job == answer.bad_job)
        print("\n" + report::bisection_text(answer, flags, report::Terminal::of(STDOUT_FILENO)));
    }
    return;
  }
  std::string text;
  report::write_run_json(run, [&](std::string_view piece) { text += piece; });
  Json json = parse_json(text, "the run's report");
  for (Json& job : json["jobs"]) {
    const auto found = answers.find(job["id"].get<JobId>());
    job["bisect"] = found == answers.end() ? Json() : report::bisection_json(found->second, flags);
  }
  print_json(json);
}

}  // namespace

void check_bisect_flags(bool bisect, const std::string& budget) {
  if (!bisect && !budget.empty()) reject("--budget limits --bisect, so it needs that flag too");
  BisectRequest request;
  app::set_budget(request, budget);
}

BisectionAnswer drive_bisection(Console& console, app::Search& search) {
  if (auto run = search.open()) console.drive(*run);
  return search.answer();
}

std::string home_flag_for(const fs::path& home) {
  return fs::weakly_canonical(home) == fs::weakly_canonical(Common().home()) ? ""
                                                                             : " --home " + shell_quote(home.native());
}

void bisect_and_print_run(Console& console, RunRecord& run, const std::string& budget, const Common& common) {
  const auto bisect = [&](BisectRequest request) -> std::optional<BisectionAnswer> {
    app::set_budget(request, budget);
    try {
      app::Search search(console.session(), request);
      return drive_bisection(console, search);
    } catch (const InputError& error) {
      warn(fmt::format("job {} was not bisected: {}", request.bad, error.what()));
      return std::nullopt;
    }
  };
  print_run_with_answers(run, app::bisect_broken_jobs(console.session().store(), run, bisect), common);
}

}  // namespace shakedown::cli
