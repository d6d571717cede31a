// A job's roles: which hosts each has, and each as a job of its own.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/job_spec.h"

namespace shakedown {

// The role as a job with no roles. Its `run` follows the job's, which is empty unless Shakedown has put something
// there.
JobSpec role_job(const JobSpec& job, size_t role);
// One for each role, or the job itself if it has none.
std::vector<JobSpec> role_jobs(const JobSpec& job);

// The job's own, and then those of the roles that have their own.
std::vector<const StackSpec*> stacks_of(const JobSpec& job);
// Those of them that run on a stack, as Pathways' servers do not.
std::vector<JobSpec> jobs_on_stacks(const JobSpec& job);

// Hosts are numbered through the whole job, role after role.
int first_host(const JobSpec& job, size_t role);
size_t role_of_host(const JobSpec& job, int host);    // 0 in a job without roles
const Role* find_role(const JobSpec& job, int host);  // null in a job without roles
std::string role_name(const JobSpec& job, int host);  // empty in a job without roles
bool has_runner(const JobSpec& job, int host);        // all but Pathways' servers
// "host 3", or "host 3, role server".
std::string host_with_role(const JobSpec& job, int host);
// The role whose stack and accelerator are the job's own.
size_t leading_role(const JobSpec& job);

// Throws an InputError if the job has none of that name.
size_t role_named(const JobSpec& job, const std::string& name);

// The job's scripts as people read them: with roles, each role's below its name.
std::string shown_run(const JobSpec& job);
std::string shown_setup(const JobSpec& job);

// Visits each text that may hold a path: scripts, working folders and the values of variables, those of roles too.
void for_each_text(JobSpec& job, const std::function<void(std::string&)>& visit);

}  // namespace shakedown
