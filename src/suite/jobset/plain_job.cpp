#include "suite/jobset/plain_job.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "base/json.h"

namespace shakedown::suite {
namespace {

// A Job's pod is NAME-INDEX.SUBDOMAIN, and a JobSet's NAME-JOB-SLICE-INDEX.SUBDOMAIN.
void readdress_job_pods(Json& json, const RE2& address) {
  if (json.is_string()) RE2::GlobalReplace(&json.get_ref<std::string&>(), address, R"(\1-job-0\2)");
  if (!json.is_structured()) return;
  for (Json& item : json) readdress_job_pods(item, address);
}

}  // namespace

void turn_jobs_into_jobsets(std::vector<Json>& objects, ImportNotes& notes) {
  if (std::ranges::any_of(objects, [](const Json& object) { return object["kind"] == "JobSet"; })) return;
  for (Json& job : objects) {
    if (job["kind"] != "Job" || !field_at(job, "/spec/template").is_object()) continue;
    const std::string name = text_field(job, "/metadata/name");
    const std::string subdomain = text_field(job, "/spec/template/spec/subdomain");
    const RE2 address(fmt::format(R"(((?:^|[^\w-]){})(-(?:\d+|\$\w+|\$[{{(]\w+[}})])\.{}\b))", RE2::QuoteMeta(name),
                                  RE2::QuoteMeta(subdomain)),
                      RE2::Latin1);
    for (Json& other : objects) {
      if (!subdomain.empty()) readdress_job_pods(other, address);
      // So that it is left out, as a JobSet's own Service is.
      if (other["kind"] == "Service" && field_at(other, "/spec/selector/job-name") == name)
        other["spec"]["selector"] = {{"jobset.sigs.k8s.io/jobset-name", name}};
    }
    Json spec = take_field(job, "/spec");
    notes.drop(spec, {"selector", "manualSelector"});
    for (Json* owner : {&job, &spec["template"]}) {
      if (!field_at(*owner, "/metadata/labels").is_object()) continue;
      notes.drop((*owner)["metadata"]["labels"],
                 {"job-name", "controller-uid", "batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid"});
    }
    job["kind"] = "JobSet";
    if (!subdomain.empty()) job["spec"]["network"]["subdomain"] = subdomain;
    job["spec"]["replicatedJobs"].push_back({{"name", "job"}, {"template", {{"spec", std::move(spec)}}}});
    notes.add("A plain Job was read as a JobSet of one job. Where the cluster has no JobSet, it runs as a Job again.");
  }
}

}  // namespace shakedown::suite
