// xpk's Pathways JobSet as `launcher: pathways`.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "suite/jobset/import.h"

namespace shakedown::suite {
namespace {

bool has_argument(const Json& container, std::string_view start) {
  const Json& words = field_at(container, "/args");
  return std::any_of(words.begin(), words.end(),
                     [&](const Json& word) { return word.get<std::string>().starts_with(start); });
}

bool is_manager(const Json& container) { return has_argument(container, "--node_type=resource_manager"); }
bool is_managed(const Json& container) { return has_argument(container, "--resource_manager_address="); }

bool has_container(const ImportedJob& job, bool (*wanted)(const Json&)) {
  return std::ranges::any_of(std::array{"/spec/initContainers", "/spec/containers"}, [&](const char* path) {
    return std::any_of(field_at(job.pod, path).begin(), field_at(job.pod, path).end(), wanted);
  });
}

Json take_container(ImportedJob& job, bool (*wanted)(const Json&)) {
  Json found;
  for (const char* kind : {"initContainers", "containers"}) {
    take_items(job.pod["spec"], kind, [&](const Json& container) {
      if (!found.is_null() || !wanted(container)) return false;
      found = container;
      return true;
    });
  }
  return found;
}

// The launcher sets these by itself.
bool is_usual_variable(const Json& variable) {
  static const Json kUsual = {{"TPU_SKIP_MDS_QUERY", "true"},
                              {"TPU_MIN_LOG_LEVEL", "0"},
                              {"TF_CPP_MIN_LOG_LEVEL", "0"},
                              {"XCLOUD_ENVIRONMENT", "GCP"},
                              {"MEGASCALE_GRPC_ENABLE_XOR_TRACER", "false"},
                              {"GRPC_SERVER_ADDRESS", "0.0.0.0:50051"},
                              {"PYTHONUNBUFFERED", "1"}};
  constexpr std::array kPlaces = {"PATHWAYS_HEAD",
                                  "HOST_ADDRESS",
                                  "JOBSET_NAME",
                                  "REPLICATED_JOB_NAME",
                                  "MEGASCALE_NUM_SLICES",
                                  "MEGASCALE_SLICE_ID",
                                  "MEGASCALE_COORDINATOR_ADDRESS"};
  const std::string name = text_field(variable, "/name");
  return std::ranges::count(kPlaces, name) > 0 ||
         (variable.contains("value") && field_at(kUsual, path_part(name)) == variable["value"]);
}

class ServerTaker {
 public:
  ServerTaker(JobSetImport& import, Json& keys) : import_(import), keys_(keys) {}

  // Returns its image. What has no key goes back into the pod, as a patch of the container called `name`.
  Json take(Json container, const char* role, const char* name, Json& list) {
    import_.notes.drop(container, {"ports", "restartPolicy"});
    for (const Json& word : take_field(container, "/args")) take_argument(role, word);
    take_items(container, "env", [&](const Json& variable) {
      if (is_usual_variable(variable)) return true;
      if (!variable.contains("value") || contains(text_field(variable, "/value"), "$")) return false;
      keys_[role]["env"][text_field(variable, "/name")] = variable["value"];
      return true;
    });
    for (const char* key : {"cpu", "memory"}) {
      if (Json limit = take_field(container, "/resources/limits" + path_part(key)); !limit.is_null())
        keys_[role]["resources"][key] = std::move(limit);
    }
    Json image = take_field(container, "/image");
    container["name"] = name;
    list.push_back(std::move(container));
    return image;
  }

 private:
  void take_argument(const char* role, const std::string& word) {
    const std::string flag = word.substr(0, word.find('='));
    const std::string value = word.substr(std::min(word.size(), flag.size() + 1));
    constexpr std::array kOwn = {"--server_port", "--resource_manager_address", "--node_type", "--instance_count",
                                 "--instance_type"};
    if (flag == "--gcs_scratch_location" && keys_.value("scratch", value) == value) {
      keys_["scratch"] = value;
    } else if (flag == "--num_elastic_slices" && parse_int(value)) {
      keys_["elastic_slices"] = parse_int(value);
    } else if (std::ranges::count(kOwn, flag) > 0) {
      Json own = {{flag, true}};
      import_.notes.drop(own, {flag.c_str()});
    } else {
      keys_[role]["args"].push_back(word);
    }
  }

  JobSetImport& import_;
  Json& keys_;
};

}  // namespace

bool find_pathways(std::vector<ImportedJob>& jobs) {
  if (jobs.size() != 2) return false;
  const bool reversed = has_container(jobs[1], is_manager);
  const ImportedJob& head = jobs[reversed ? 1 : 0];
  if (!has_container(head, is_manager) || !has_container(head, is_managed) ||
      !has_container(jobs[reversed ? 0 : 1], is_managed))
    return false;
  if (reversed) std::swap(jobs[0], jobs[1]);
  jobs[0].index = 0;
  jobs[1].index = 1;
  return true;
}

Json take_pathways(JobSetImport& import, ImportedJob& head, ImportedJob& workers, int back_off) {
  Json keys = Json::object();
  Json images;
  Json servers;
  ServerTaker taker(import, keys);
  images["server"] = taker.take(take_container(head, is_manager), "manager", "pathways-rm", servers);
  images["proxy"] = taker.take(take_container(head, is_managed), "proxy", "pathways-proxy", servers);
  if (!head.pod["spec"].contains("containers"))
    reject("this Pathways JobSet is headless, and a test needs a program to judge; make one with xpk's --command");
  choose_main_container(import, head);
  for (Json& server : servers) head.pod["spec"]["initContainers"].push_back(std::move(server));
  take_items(head.main, "env", [](const Json& variable) {
    const std::string name = text_field(variable, "/name");
    return name == "JAX_BACKEND_TARGET" && contains(text_field(variable, "/value"), "$(PATHWAYS_HEAD)");
  });
  // The launcher chooses xpk's node pool for the head.
  const std::string pool = "/spec/nodeSelector" + path_part("cloud.google.com/gke-nodepool");
  if (field_at(head.pod, pool).is_null()) head.pod[Json::json_pointer(pool)] = nullptr;

  workers.main = take_container(workers, is_managed);
  take_accelerator(import, workers);
  if (!workers.keys.contains("accelerator") || text_field(workers.keys, "/accelerator").starts_with("jobset-"))
    reject(
        "the Pathways workers' nodeSelector and size name no TPU slice that is known; see `accelerators` in the "
        "manual");
  head.keys.update(workers.keys);
  const Json image = taker.take(workers.main, "worker", "main", workers.pod["spec"]["containers"]);
  if (image != images["server"])
    import.notes.add(fmt::format("The workers' image {} was left out: they run the manager's.", dump_json(image)));
  Json sidecar =
      take_container(workers, [](const Json& container) { return contains(text_field(container, "/name"), "python"); });
  if (!sidecar.is_null())
    images["sidecar"] =
        taker.take(sidecar, "sidecar", "colocated-python-sidecar", workers.pod["spec"]["initContainers"]);
  if (back_off >= workers.hosts) keys["restarts"] = back_off / workers.hosts;
  head.keys["launcher"] = "pathways";
  head.keys["pathways"] = std::move(keys);
  return images;
}

}  // namespace shakedown::suite
