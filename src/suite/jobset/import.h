// What the parts of one JobSet's conversion share.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/json.h"
#include "suite/jobset/objects.h"

namespace shakedown::suite {

// Holds the name of an attempt's JobSet, which takes the place of the old one in addresses.
inline constexpr const char* kJobSetVariable = "THIS_JOBSET";

struct JobSetImport {
  ImportNotes& notes;
  const std::vector<Json>& objects;
  const std::set<std::string>& credentials;
  Json& suite;
  std::map<std::string, std::string>& files;
  std::set<std::string>& copied_config_maps;

  std::string name;       // of the JobSet
  std::string subdomain;  // of its pods
  std::string test;
  std::map<std::string, std::string> groups;  // what each replicated job is called from now on
  Json target = {{"backend", "kubernetes"}, {"jobset", true}};
  Json operations = Json::array();  // the target's `patch`

  // Null if the file has none of that name.
  const Json* config_map(const std::string& wanted) const {
    for (const Json& object : objects) {
      if (object["kind"] == "ConfigMap" && text_field(object, "/metadata/name") == wanted) return &object;
    }
    return nullptr;
  }
  void add_operation(const std::string& path, const Json& value) {
    operations.push_back({{"op", "add"}, {"path", path}, {"value", value}});
  }
};

// One replicated job.
struct ImportedJob {
  size_t index = 0;
  std::string name;
  int hosts = 1;
  int slices = 1;
  Json pod;                    // what is left of its template, and so its patch
  Json main;                   // likewise of the container whose command is the script
  Json keys = Json::object();  // of the test, or of its role
  Json depends_on;
};

// convert.cpp calls these for each job, in this order.
// Sets `main`, and takes it out of the pod.
void choose_main_container(JobSetImport& import, ImportedJob& job);
void take_accelerator(JobSetImport& import, ImportedJob& job);
void take_volumes(JobSetImport& import, ImportedJob& job);
void take_variables_and_command(JobSetImport& import, ImportedJob& job);
// Takes the image, and puts `main` back.
void finish_pod(JobSetImport& import, ImportedJob& job);

// The text with the pods' addresses as they will be. `jobset` is how it refers to kJobSetVariable.
std::string with_new_addresses(const JobSetImport& import, std::string text, const std::string& jobset);

// Whether the jobs are xpk's head and workers. If so, they are put in that order.
bool find_pathways(std::vector<ImportedJob>& jobs);
// Takes the servers. Returns the stack's `pathways`, and sets the test's keys in the head's.
Json take_pathways(JobSetImport& import, ImportedJob& head, ImportedJob& workers, int back_off);

}  // namespace shakedown::suite
