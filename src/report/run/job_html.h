// The part of the HTML report that shows jobs one by one, with their logs.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/html/page.h"
#include "report/run/package_sets.h"
#include "report/run/remarks.h"
#include "report/run/wording.h"

namespace shakedown::report {

// Chooses the jobs that the page has room for, and renders them first, so that the rest of the page knows which jobs
// and log lines it can link to.
class JobSections {
 public:
  // `failures` are the groups that the page explains; their first jobs are chosen before all others.
  JobSections(const RunRecord& run, const std::vector<JobList>& failures);

  // Empty for a job that has no section.
  std::string_view section(const JobRecord& job) const;
  // `content_html`, as a link to the job's section if it has one.
  std::string link(const JobRecord& job, std::string_view content_html) const;
  // The evidence, the explanation and the rerun command, as facts.
  std::vector<html::Fact> verdict_facts(const JobRecord& job) const;
  const PackageSets& package_sets() const { return package_sets_; }

 private:
  std::string render(const JobRecord& job, const std::string& logs_html);
  std::string render_logs(const JobRecord& job, size_t budget);
  std::string evidence_html(const JobRecord& job, int attempt, const Failure& failure) const;
  std::string attempts_html(const JobRecord& job) const;

  RerunCommand rerun_;
  std::map<const JobRecord*, std::string> sections_;
  std::set<std::string> line_anchors_;
  PackageSets package_sets_;
};

}  // namespace shakedown::report
