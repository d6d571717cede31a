#include "suite/jobset/convert.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "base/yaml_emitter.h"
#include "suite/jobset/credentials.h"
#include "suite/jobset/import.h"
#include "suite/jobset/plain_job.h"

namespace shakedown::suite {
namespace {

constexpr const char* kJobSetNameLabel = "jobset.sigs.k8s.io/jobset-name";
constexpr size_t kLongestRole = 20;

std::string plain_name(std::string name, size_t longest, const std::function<bool(const std::string&)>& is_taken) {
  RE2::GlobalReplace(&name, RE2("[^a-z0-9]+", RE2::Latin1), "-");
  if (name.empty() || name[0] < 'a') name.insert(0, "job");
  for (int number = 1;; ++number) {
    const std::string ending = number == 1 ? "" : fmt::format("-{}", number);
    std::string candidate = name.substr(0, longest - ending.size());
    candidate.erase(candidate.find_last_not_of('-') + 1).append(ending);
    if (!is_taken(candidate)) return candidate;
  }
}

std::string described(const Json& object) {
  return fmt::format("{} {}", text_field(object, "/kind"), text_field(object, "/metadata/name"));
}

bool is_jobsets_service(const Json& object) {
  return object["kind"] == "Service" && !field_at(object, "/spec/selector" + path_part(kJobSetNameLabel)).is_null();
}

// Whether a volume or a variable anywhere in it is from this ConfigMap.
bool names_config_map(const Json& json, const std::string& name) {
  if (!json.is_structured()) return false;
  const auto items = json.items();
  return std::any_of(items.begin(), items.end(), [&](const auto& item) {
    return (item.key().starts_with("configMap") && field_at(item.value(), "/name") == name) ||
           names_config_map(item.value(), name);
  });
}

// By `matchLabels` or by `matchExpressions`.
bool selects_by_label(const Json& json, const char* label, const std::string& value) {
  if (!json.is_structured()) return false;
  const Json& values = field_at(json, "/values");
  return field_at(json, path_part(label)) == value ||
         (field_at(json, "/key") == label && std::count(values.begin(), values.end(), value) > 0) ||
         std::any_of(json.begin(), json.end(), [&](const Json& item) { return selects_by_label(item, label, value); });
}

class JobSetConverter {
 public:
  JobSetConverter(JobSetImport import, Json jobset) : import_(std::move(import)), jobset_(std::move(jobset)) {}

  void convert() {
    take_names();
    for (Json& replicated : take_field(jobset_, "/spec/replicatedJobs")) take_job(std::move(replicated));
    if (jobs_.empty()) reject("the JobSet {} has no replicated job", printable_line(import_.name));
    const bool is_pathways = find_pathways(jobs_);
    name_groups(is_pathways);
    take_platform();
    take_policies(is_pathways);
    Json test = is_pathways ? pathways_test() : jobs_.size() == 1 ? plain_test() : test_with_roles();
    pass_on_the_rest();
    if (!import_.operations.empty()) import_.target["patch"] = import_.operations;
    note_old_names(import_.target, "The target");
    for (const Json& object : import_.objects) {
      if (object["kind"] != "JobSet" && !is_jobsets_service(object) &&
          !import_.copied_config_maps.contains(text_field(object, "/metadata/name")))
        note_old_names(object, "The " + described(object));
    }

    Json& written = import_.suite["tests"][import_.test] = {{"target", import_.test}};
    written.update(limits_);
    if (!import_.credentials.empty()) written["secrets"] = import_.credentials;
    // The scripts are long, and come last.
    for (const char* key : {"env", "setup", "run"}) {
      if (Json value = take_field(test, path_part(key)); !value.is_null()) test[key] = std::move(value);
    }
    written.update(test);
    import_.suite["targets"][import_.test] = import_.target;
  }

 private:
  void lift(Json& from, const std::string& path, const char* key) {
    if (Json value = take_field(from, path); !value.is_null()) import_.target[key] = std::move(value);
  }

  // In what is passed on as it is.
  void note_old_names(const Json& json, const std::string& place) {
    if (selects_by_label(json, kJobSetNameLabel, import_.name))
      import_.notes.add(
          fmt::format("A selector names the JobSet {}, and each attempt's has another name.", import_.name));
    const std::string text = dump_json(json);
    for (const auto& [job, group] : import_.groups) {
      if (job != group && selects_by_label(json, "jobset.sigs.k8s.io/replicatedjob-name", job))
        import_.notes.add(fmt::format("A selector names the replicated job {}, which is now {}.", job, group));
      const std::string pods = fmt::format("{}-{}-", import_.name, job);
      if (RE2::PartialMatch(text, RE2(RE2::QuoteMeta(pods) + R"(\d+-\d+\.)", RE2::Latin1)))
        import_.notes.add(fmt::format("{} still has an address that starts with {}, and no pod will.", place, pods));
    }
  }

  void take_names() {
    constexpr size_t kLongestTest = 60;
    import_.name = text_field(
        jobset_, field_at(jobset_, "/metadata/name").is_null() ? "/metadata/generateName" : "/metadata/name");
    if (import_.name.empty()) reject("a JobSet has no name");
    for (const char* path : {"/apiVersion", "/kind", "/metadata/name", "/metadata/generateName"})
      take_field(jobset_, path);
    import_.subdomain = text_field(jobset_, "/spec/network/subdomain");
    if (import_.subdomain.empty()) import_.subdomain = import_.name;
    if (!field_at(jobset_, "/spec/network").is_null())
      import_.notes.drop(jobset_["spec"]["network"], {"subdomain", "enableDNSHostnames"});
    import_.test = plain_name(import_.name, kLongestTest, [&](const std::string& name) {
      return name == "local" || name == "system" || import_.suite["tests"].contains(name);
    });
    lift(jobset_, "/metadata/namespace", "namespace");
    lift(jobset_, "/metadata/labels" + path_part("kueue.x-k8s.io/queue-name"), "queue");
    if (import_.target.contains("queue"))
      lift(jobset_, "/metadata/labels" + path_part("kueue.x-k8s.io/priority-class"), "queue_priority");
    import_.notes.add("The target has no `context`, so kubectl's current one is used.");
  }

  void take_job(Json replicated) {
    ImportedJob& job = jobs_.emplace_back();
    job.index = jobs_.size() - 1;
    job.name = text_field(replicated, "/name");
    replicated.erase("name");
    job.slices = take_count(replicated, "/replicas", 1, 1);
    job.hosts = take_count(replicated, "/template/spec/parallelism", 1, 1);
    if (const int total = take_count(replicated, "/template/spec/completions", job.hosts, 0); total != job.hosts)
      import_.notes.add(
          fmt::format("{} had {} completions, and now has one for each of its {} pods.", job.name, total, job.hosts));
    back_offs_[job.name] = take_count(replicated, "/template/spec/backoffLimit", 0, 0);
    const int seconds = take_count(replicated, "/template/spec/activeDeadlineSeconds", 0, 1);
    if (job.index > 0 && seconds != seconds_)
      import_.notes.add("The jobs differ in activeDeadlineSeconds. The longest is now the `timeout` of all.");
    seconds_ = std::max(seconds_, seconds);
    job.depends_on = take_field(replicated, "/dependsOn");
    job.pod = take_field(replicated, "/template/spec/template");
    if (!field_at(job.pod, "/spec").is_object()) reject("the replicated job {} has no pod", printable_line(job.name));
    if (field_at(replicated, "/template/spec").is_object()) {
      Json& spec = replicated["template"]["spec"];
      import_.notes.drop(spec, {"completionMode", "ttlSecondsAfterFinished", "suspend", "podReplacementPolicy"});
      for (const char* key : {"podFailurePolicy", "successPolicy", "backoffLimitPerIndex", "maxFailedIndexes"}) {
        if (spec.erase(key) > 0) note_policy(key);
      }
    }
    import_.notes.drop(job.pod["spec"], {"subdomain", "hostname", "restartPolicy", "schedulingGates"});
    // xpk writes this where there is none.
    take_items(job.pod["spec"], "imagePullSecrets",
               [](const Json& secret) { return field_at(secret, "/name") == "None"; });
    if (!rests_.emplace(job.name, std::move(replicated)).second)
      reject("two replicated jobs are called {}", printable_line(job.name));
  }

  void note_policy(const char* key) {
    import_.notes.add(fmt::format(
        "`{}` was left out: a job is retried, as a whole, if its logs show a fault of the infrastructure.", key));
  }

  void name_groups(bool is_pathways) {
    std::set<std::string> taken;
    for (const ImportedJob& job : jobs_) {
      std::string name =
          plain_name(job.name, kLongestRole, [&](const std::string& wanted) { return taken.contains(wanted); });
      if (jobs_.size() == 1) name = "slice";
      if (is_pathways) name = job.index == 0 ? "pathways-head" : "worker";
      taken.insert(import_.groups[job.name] = name);
    }
  }

  // An image is pinned for the target's platform, and would not start on another.
  void take_platform() {
    const auto is_on_arm = [](const ImportedJob& job) {
      // By a node selector, an affinity or a toleration.
      static const RE2 kArm(R"re("kubernetes.io/arch":"arm64"|"nvidia-gb\d00"|)re"
                            R"re(\{(?:"\w+":"\w+",)*"key":"kubernetes.io/arch",(?:"\w+":"(?:In|Equal|No[SE]\w+)",)*)re"
                            R"re("values?":\[?"arm64"\]?[,}])re");
      return RE2::PartialMatch(dump_json(job.pod), kArm);
    };
    if (std::ranges::none_of(jobs_, is_on_arm)) return;
    import_.target["platform"] = "linux/arm64";
    if (!std::ranges::all_of(jobs_, is_on_arm))
      import_.notes.add(
          "A target has one `platform`, and only some of the jobs ask for Arm nodes. All must run there.");
  }

  void take_policies(bool is_pathways) {
    if (seconds_ > 0) limits_["timeout"] = fmt::format("{}s", seconds_);
    int restarts = take_count(jobset_, "/spec/failurePolicy/maxRestarts", 0, 0);
    for (const auto& [name, back_off] : back_offs_) restarts = std::max(restarts, is_pathways ? 0 : back_off);
    if (restarts > 0) {
      limits_["retries"] = std::min(restarts, 100);
      import_.notes.add("Restarts became `retries`, which are only for faults of the infrastructure.");
    }
    if (!take_field(jobset_, "/spec/failurePolicy").is_null()) note_policy("failurePolicy");
    import_.notes.drop(jobset_["spec"], {"suspend", "ttlSecondsAfterFinished", "managedBy"});
    if (is_pathways) return import_.notes.drop(jobset_["spec"], {"coordinator", "startupPolicy", "successPolicy"});
    const Json success = take_field(jobset_, "/spec/successPolicy");
    if (field_at(success, "/operator") == "Any")
      import_.notes.add(
          "The successPolicy let any one job decide. Now all must pass, but for a role with `service: true`.");
    const Json& deciding = field_at(success, "/targetReplicatedJobs");
    for (ImportedJob& job : jobs_) {
      if (!deciding.empty() && std::count(deciding.begin(), deciding.end(), job.name) == 0) job.keys["service"] = true;
    }
    if (field_at(take_field(jobset_, "/spec/startupPolicy"), "/startupPolicyOrder") == "InOrder" && jobs_.size() > 1)
      import_.notes.add("The startupPolicy was left out: services start first, and the other roles together.");
    if (const std::string first = text_field(jobset_, "/spec/coordinator/replicatedJob");
        import_.groups.contains(first))
      jobset_["spec"]["coordinator"]["replicatedJob"] = import_.groups[first];
  }

  void take_pod(ImportedJob& job) {
    take_volumes(import_, job);
    take_variables_and_command(import_, job);
    finish_pod(import_, job);
  }

  void set_patch(const std::string& path, Json pod) {
    if (pod["spec"].empty()) pod.erase("spec");
    if (!pod.empty()) import_.target[Json::json_pointer(path)] = std::move(pod);
  }

  Json plain_test() {
    ImportedJob& job = jobs_[0];
    job.keys.erase("service");
    choose_main_container(import_, job);
    take_accelerator(import_, job);
    take_pod(job);
    lift(job.pod, "/spec/serviceAccountName", "service_account");
    lift(job.pod, "/spec/priorityClassName", "priority");
    lift(job.pod, "/spec/nodeSelector", "node_selector");
    for (const Json& secret : take_field(job.pod, "/spec/imagePullSecrets"))
      import_.target["pull_secrets"].push_back(text_field(secret, "/name"));
    set_patch("/pod_patch", job.pod);
    return job.keys;
  }

  void take_needs(ImportedJob& job) {
    for (const Json& need : job.depends_on) {
      const std::string name = text_field(need, "/name");
      const auto other = std::ranges::find(jobs_, name, &ImportedJob::name);
      if (other != jobs_.end() && other->keys.contains("service") == (field_at(need, "/status") == "Ready")) {
        job.keys["needs"].push_back(import_.groups[name]);
      } else {
        import_.notes.add(fmt::format(
            "{} no longer waits for {}: a role waits for a service to be ready, or for another role to end.", job.name,
            name));
      }
    }
  }

  Json test_with_roles() {
    Json roles;
    for (ImportedJob& job : jobs_) take_needs(job);
    if (std::ranges::none_of(jobs_, [](const ImportedJob& job) { return job.keys.contains("service"); }))
      import_.notes.add("Every role must end well. Give one that only serves the others `service: true`, and `ready`.");
    for (ImportedJob& job : jobs_) {
      choose_main_container(import_, job);
      take_accelerator(import_, job);
      take_pod(job);
      roles[import_.groups[job.name]] = job.keys;
      set_patch("/role_patches/" + import_.groups[job.name], job.pod);
    }
    return {{"roles", roles}};
  }

  Json pathways_test() {
    if (!jobs_[0].depends_on.is_null() || !jobs_[1].depends_on.is_null())
      import_.notes.add("`dependsOn` was left out: the head's program starts once all servers are up.");
    const Json images = take_pathways(import_, jobs_[0], jobs_[1], back_offs_[jobs_[1].name]);
    take_pod(jobs_[0]);
    import_.suite["stacks"][text_field(jobs_[0].keys, "/stack")]["pathways"] = images;
    set_patch("/role_patches/head", jobs_[0].pod);
    set_patch("/role_patches/worker", jobs_[1].pod);
    return jobs_[0].keys;
  }

  // `below` are the maps under `path` that Shakedown's own JobSet has too.
  void pass_on(const Json& rest, const std::string& path, const std::set<std::string>& below,
               const std::string& within = "") {
    for (const auto& [key, value] : rest.items()) {
      const std::string place = within + path_part(key);
      if (below.contains(place)) {
        pass_on(value, path, below, place);
      } else if (!value.empty()) {
        import_.add_operation(path + place, value);
      }
    }
  }

  void pass_on_the_rest() {
    pass_on(jobset_, "", {"/metadata", "/metadata/labels", "/metadata/annotations", "/spec"});
    for (const ImportedJob& job : jobs_)
      pass_on(rests_[job.name], fmt::format("/spec/replicatedJobs/{}", job.index), {"/template", "/template/spec"});
  }

  JobSetImport import_;
  Json jobset_;
  std::vector<ImportedJob> jobs_;
  std::map<std::string, Json> rests_;  // of the replicated jobs, by name
  std::map<std::string, int> back_offs_;
  int seconds_ = 0;
  Json limits_ = Json::object();
};

// They are never applied or deleted for the user: one may hold data, or belong to a release that is running.
void keep_other_objects(const std::vector<Json>& objects, const std::set<std::string>& copied, const Json& suite,
                        std::map<std::string, std::string>& files, ImportNotes& notes) {
  Json kept;
  std::vector<std::string> names;
  for (const Json& object : objects) {
    const std::string name = text_field(object, "/metadata/name");
    const auto names_it = [&](const Json& other) { return other["kind"] != "JobSet" && names_config_map(other, name); };
    const bool is_named = names_config_map(suite["targets"], name) || std::ranges::any_of(objects, names_it);
    if (object["kind"] == "JobSet" || (object["kind"] == "ConfigMap" && copied.contains(name) && !is_named)) continue;
    if (is_jobsets_service(object)) {
      notes.add(fmt::format(
          "The {} was left out: it selects the JobSet by name, and each attempt's has a headless one of its own.",
          described(object)));
      continue;
    }
    kept.push_back(object);
    names.push_back(described(object));
  }
  if (kept.empty()) return;
  const std::string file = suite["tests"].begin().key() + "-objects.yaml";
  files[file] = yaml::dump({{"apiVersion", "v1"}, {"kind", "List"}, {"items", kept}});
  notes.add(fmt::format("Shakedown does not make these: {}. Run `kubectl apply -f {}` once, or make that a fixture.",
                        join(names, ", "), file));
}

}  // namespace

ConvertedSuite suite_from_jobset(std::string_view bytes, std::string_view file) {
  ImportNotes notes;
  Json suite = {{"version", 1}, {"strict", true}, {"stacks", {}}, {"accelerators", {}}, {"tests", {}}, {"targets", {}}};
  std::map<std::string, std::string> files;
  try {
    std::vector<Json> objects = read_objects(bytes, file, notes);
    turn_jobs_into_jobsets(objects, notes);
    std::set<std::string> kinds;
    for (const Json& object : objects) kinds.insert(text_field(object, "/kind"));
    if (!kinds.contains("JobSet")) {
      reject("{} has no JobSet{}", file,
             kinds.empty() ? ", and no other Kubernetes object"
                           : ", only: " + printable_line(join(std::vector(kinds.begin(), kinds.end()), ", ")));
    }
    const std::set<std::string> credentials = take_credentials(objects, notes);
    std::set<std::string> copied;
    for (const Json& object : objects) {
      if (object["kind"] == "JobSet")
        JobSetConverter({notes, objects, credentials, suite, files, copied}, object).convert();
    }
    keep_other_objects(objects, copied, suite, files, notes);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    reject("{} has a field of the wrong type ({}); see whether `kubectl apply --dry-run=server` takes it", file,
           printable_line(what.substr(what.find(' ') + 1)));
  }
  if (suite["accelerators"].is_null()) suite.erase("accelerators");
  ConvertedSuite converted = written_suite(std::move(suite), notes.all());
  converted.files = std::move(files);
  return converted;
}

}  // namespace shakedown::suite
