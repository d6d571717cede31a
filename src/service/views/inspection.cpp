// What a job's programs and profile say by themselves: device memory, work, and where a step's time goes.
#include <fmt/core.h>

#include <span>

#include "app/inspect.h"
#include "base/json.h"
#include "report/inspect/views.h"
#include "service/http/message.h"
#include "service/views/job_files.h"
#include "service/views/kept_views.h"
#include "service/views/parts.h"
#include "service/views/sections.h"
#include "service/views/views.h"

namespace shakedown::service::views {
namespace {

Json inspected_json(const JobRecord& job) {
  Inspection inspection;
  if (const auto link = link_that_leads_out(job.folder)) {
    inspection.warnings = {fmt::format(
        "its files were not read, since {} leads out of its folder; `shakedown inspect {}` reads them", *link, job.id)};
  } else {
    inspection = app::inspect_job(job);
  }
  std::vector<std::string> warnings = inspection.damage;
  warnings.insert(warnings.end(), inspection.warnings.begin(), inspection.warnings.end());
  return {{"sections", sections_json(report::inspection_sections(inspection, report::inspect::Medium::page))},
          {"warnings", warnings}};
}

}  // namespace

Json inspection_json(store::Store& store, JobId id) {
  if (!find_job(store, id).verdict) throw http::Refusal(409, fmt::format("job {} has not finished", id));
  const JobRecord job = store.load_job(id);
  return kept_view("inspection", std::span(&job, 1), [&] { return inspected_json(job); });
}

}  // namespace shakedown::service::views
