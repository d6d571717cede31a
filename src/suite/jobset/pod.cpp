// A pod's containers, accelerator, volumes and image.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "base/yaml.h"
#include "suite/document/accelerators.h"
#include "suite/jobset/import.h"
#include "suite/keys/fields.h"

namespace shakedown::suite {
namespace {

constexpr const char* kTpuResource = "google.com/tpu";

// Empty if the container has no accelerator.
std::string chip_resource(const Json& container) {
  for (const auto& [key, count] : field_at(container, "/resources/limits").items()) {
    if ((key == kTpuResource || key.ends_with("/gpu")) && count != 0 && count != "0") return key;
  }
  return "";
}

int64_t take_chips(Json& container, const std::string& resource) {
  take_field(container, "/resources/requests" + path_part(resource));
  const Json count = take_field(container, "/resources/limits" + path_part(resource));
  const auto chips = parse_int(count.is_string() ? count.get<std::string>() : dump_json(count));
  if (!chips || *chips < 1 || *chips > 1024)
    reject("the JobSet's limit of {} must be a count", printable_line(resource));
  return *chips;
}

// The catalogue's entry for the nodes that the pod selects; null if there is none.
Json catalogue_entry(const Json& selector) {
  const auto selects = [&](const char* label, const Json& value) {
    return value.is_string() && field_at(selector, path_part(label)) == value;
  };
  for (const EmbeddedFile& file : data_files("accelerators/")) {
    for (const Json& entry : json_of(yaml::parse(file.bytes, file.name))) {
      const Json& label = field_at(entry, "/gke_label");
      if (selects("cloud.google.com/gke-tpu-accelerator", label) ||
          selects("cloud.google.com/gke-accelerator", label) ||
          selects("node.kubernetes.io/instance-type", field_at(entry, "/name")))
        return entry;
    }
  }
  return {};
}

// Its name, if the catalogue has a slice of just this shape.
std::string known_slice(const Json& entry, const std::string& topology, int hosts, int64_t chips) {
  if (entry.is_null() || entry["kind"] != "tpu") return "";
  const auto find = [](const std::string& name) {
    return AcceleratorCatalogue().find(yaml::parse(dump_json(name), "the JobSet"), true);
  };
  const std::string name = entry["name"].get<std::string>() + "-" + topology;
  try {
    const Accelerator slice = find(name);
    if (slice.hosts != hosts || slice.chips != chips) return "";
    return find(slice.name).topology == topology ? slice.name : name;
  } catch (const InputError&) {
    return "";
  }
}

void for_each_container(ImportedJob& job, const auto& visit) {
  visit(job.main);
  for (const char* kind : {"initContainers", "containers"}) {
    if (!job.pod["spec"].contains(kind)) continue;
    for (Json& container : job.pod["spec"][kind]) visit(container);
  }
}

std::vector<Json*> mounts_of(ImportedJob& job, const Json& volume) {
  std::vector<Json*> mounts;
  for_each_container(job, [&](Json& container) {
    if (!container.contains("volumeMounts")) return;
    for (Json& mount : container["volumeMounts"]) {
      if (field_at(mount, "/name") == field_at(volume, "/name")) mounts.push_back(&mount);
    }
  });
  return mounts;
}

// A ConfigMap that only the main container mounts, as a whole folder, becomes files beside the suite.
void take_config_files(JobSetImport& import, ImportedJob& job, Json& volume, Json& mount) {
  static const RE2 kPlainPath(R"((?:\.?\w[\w.-]*)(?:/\.?\w[\w.-]*)*)");
  const std::string name = text_field(volume, "/configMap/name");
  const Json* map = name.empty() ? nullptr : import.config_map(name);
  if (map == nullptr || map->contains("binaryData") || mount.contains("subPath") || mount.contains("subPathExpr"))
    return;
  Json items = field_at(volume, "/configMap/items");
  if (items.is_null()) {
    for (const auto& [key, text] : field_at(*map, "/data").items()) items.push_back({{"key", key}, {"path", key}});
  }
  const std::string folder = fmt::format("{}-files/{}{}", import.test, import.groups.size() > 1 ? job.name + "/" : "",
                                         text_field(volume, "/name"));
  const std::string place = text_field(mount, "/mountPath");
  const auto is_usable = [&](const Json& item) {
    return RE2::FullMatch(folder + "/" + text_field(item, "/path"), kPlainPath) &&
           field_at(*map, "/data" + path_part(text_field(item, "/key"))).is_string();
  };
  if (items.empty() || !std::all_of(items.begin(), items.end(), is_usable)) return;
  std::string setup = fmt::format("cp -R \"$SHAKEDOWN_SOURCE\"/{}/. {}\n", folder, shell_quote(place));
  for (const Json& item : items) {
    const std::string path = item["path"];
    const std::string file = fmt::format("{}/{}", folder, path);
    const std::string text = text_field(*map, "/data" + path_part(text_field(item, "/key")));
    import.files[file] = with_new_addresses(import, text, fmt::format("${{{}}}", kJobSetVariable));
    if (import.files[file] != text && !path.ends_with(".sh"))
      import.notes.add(fmt::format("{} names pods by ${{{}}}, which only a shell fills in.", file, kJobSetVariable));
    if ((item.value("mode", volume["configMap"].value("defaultMode", 0)) & 0111) != 0)
      setup += fmt::format("chmod +x {}\n", shell_quote(fmt::format("{}/{}", place, path)));
  }
  job.keys["setup"] = text_field(job.keys, "/setup") + setup;
  volume = {{"name", volume["name"]}, {"emptyDir", Json::object()}};
  mount.erase("readOnly");
  import.copied_config_maps.insert(name);
  import.notes.add(
      fmt::format("The ConfigMap {} is now the folder {}, which `setup` copies to {}.", name, folder, place));
}

void rename_container(Json& json, const std::string& name) {
  if (field_at(json, "/resourceFieldRef/containerName") == name) json["resourceFieldRef"]["containerName"] = "main";
  if (!json.is_structured()) return;
  for (Json& item : json) rename_container(item, name);
}

void take_probes(JobSetImport& import, ImportedJob& job) {
  for (const char* key : {"readinessProbe", "startupProbe", "livenessProbe"}) {
    const Json probe = take_field(job.main, path_part(key));
    if (probe.is_null()) continue;
    Json port = field_at(probe, probe.contains("httpGet") ? "/httpGet/port" : "/tcpSocket/port");
    for (const Json& named : field_at(job.main, "/ports")) {
      if (port.is_string() && field_at(named, "/name") == port) port = field_at(named, "/containerPort");
    }
    const bool is_used = job.keys.contains("service") && !job.keys.contains("ready") && port.is_number() &&
                         field_at(probe, "/httpGet/scheme") != "HTTPS";
    if (!is_used) {
      import.notes.add(
          fmt::format("The {} of {} was left out, as its container starts before the script does. A "
                      "service has `ready`, and `stall` finds a hang.",
                      key, job.name));
      continue;
    }
    job.keys["port"] = port;
    job.keys["ready"] =
        probe.contains("httpGet") ? Json{{"http", probe["httpGet"].value("path", "/")}} : Json{{"port", true}};
    import.notes.add(fmt::format("The {} of {} is now `ready`, with only its port and path.", key, job.name));
  }
}

}  // namespace

void choose_main_container(JobSetImport& import, ImportedJob& job) {
  Json containers = take_field(job.pod, "/spec/containers");
  if (!containers.is_array() || containers.empty())
    reject("the replicated job {} has no container to run", printable_line(job.name));
  const Json preferred =
      take_field(job.pod, "/metadata/annotations" + path_part("kubectl.kubernetes.io/default-container"));
  const auto rank = [&](const Json& container) {
    return std::tuple(field_at(container, "/name") != preferred, chip_resource(container).empty(),
                      !container.contains("command"));
  };
  const auto main = std::min_element(containers.begin(), containers.end(),
                                     [&](const Json& a, const Json& b) { return rank(a) < rank(b); });
  job.main = *main;
  containers.erase(main);
  const std::string name = text_field(job.main, "/name");
  job.main["name"] = "main";
  for (Json& other : containers) {
    const std::string others_name = text_field(other, "/name");
    const std::string resource = chip_resource(other);
    const auto is_alike = [&](const char* path) { return field_at(other, path) == field_at(job.main, path); };
    if (!resource.empty() && resource == chip_resource(job.main) && is_alike("/image") && is_alike("/command") &&
        is_alike("/args")) {
      const int64_t chips = take_chips(job.main, resource) + take_chips(other, resource);
      job.main["resources"]["limits"][resource] = chips;
      import.notes.add(
          fmt::format("The container {} was left out: it has the command of {}, which now has the chips of both.",
                      others_name, name));
      continue;
    }
    import.notes.add(fmt::format(
        "The container {} runs beside the job, but its log and its exit status are not judged.", others_name));
    if (others_name == "main") other["name"] = "main-2";
    job.pod["spec"]["containers"].push_back(other);
  }
  if (!preferred.is_null()) job.pod["metadata"]["annotations"]["kubectl.kubernetes.io/default-container"] = "main";
  for (const char* start : {"devices.gke.io/container.", "container.apparmor.security.beta.kubernetes.io/"}) {
    if (Json value = take_field(job.pod, "/metadata/annotations" + path_part(start + name)); !value.is_null())
      job.pod["metadata"]["annotations"][std::string(start) + "main"] = std::move(value);
  }
  rename_container(job.pod, name);
  rename_container(job.main, name);
}

// The catalogue's GPUs bring sidecars and settings of their own, which the JobSet has already; so it gets a bare one.
void take_accelerator(JobSetImport& import, ImportedJob& job) {
  const std::string resource = chip_resource(job.main);
  const std::string topology = "/spec/nodeSelector" + path_part("cloud.google.com/gke-tpu-topology");
  const int64_t chips = resource.empty() ? 0 : take_chips(job.main, resource);
  const Json entry = catalogue_entry(field_at(job.pod, "/spec/nodeSelector"));
  if (const std::string slice = known_slice(entry, text_field(job.pod, topology), job.hosts, chips); !slice.empty()) {
    job.keys["accelerator"] = slice;
    take_field(job.pod, topology);
    take_field(job.pod, "/spec/nodeSelector" + path_part("cloud.google.com/gke-tpu-accelerator"));
    if (field_at(job.pod, "/spec/hostNetwork") != true)
      import.notes.add(fmt::format("The accelerator {} adds the host's network and a privileged container.", slice));
  } else if (chips > 0) {
    // The catalogue's TPUs are whole slices, and "gpu" is any other device.
    Json own = {{"name", ""}, {"kind", "gpu"}, {"resource", resource}, {"chips", chips}};
    const std::string chip = text_field(entry, "/chip/name");
    if (!chip.empty()) own["chip"] = chip;
    own["name"] = fmt::format("jobset-{}-{}", chip.empty() ? resource.substr(0, resource.find('.')) : chip, chips);
    if (chip.empty())
      import.notes.add(
          "The JobSet does not say which chips it has. Give its accelerator a `chip`, such as h100, for `mfu`.");
    job.keys["accelerator"] = own["name"];
    Json& all = import.suite["accelerators"];
    if (std::count(all.begin(), all.end(), own) == 0) all.push_back(std::move(own));
  }
  if (job.hosts > 1 && !text_field(job.keys, "/accelerator").starts_with('v') &&
      !text_field(job.keys, "/accelerator").starts_with("tpu"))
    job.keys["hosts"] = job.hosts;
  if (job.slices > 1) job.keys["slices"] = job.slices;
}

void take_volumes(JobSetImport& import, ImportedJob& job) {
  if (!job.pod["spec"].contains("volumes")) return;
  const auto mains_mount = [&](const Json& volume, const char* key, const Json& value) {
    const Json& mounts = field_at(job.main, "/volumeMounts");
    return std::any_of(mounts.begin(), mounts.end(), [&](const Json& mount) {
      return field_at(mount, "/name") == field_at(volume, "/name") && field_at(mount, key) == value;
    });
  };
  for (Json& volume : job.pod["spec"]["volumes"]) {
    const std::vector<Json*> mounts = mounts_of(job, volume);
    std::string name = text_field(volume, "/name");
    if (mounts.size() == 1 && mains_mount(volume, "/name", name)) take_config_files(import, job, volume, *mounts[0]);
    // Shakedown has these two, and a path takes one mount.
    if (mains_mount(volume, "/mountPath", "/dev/shm")) {
      name = "shm";
      if (!volume.contains("emptyDir")) volume["emptyDir"] = nullptr;
    } else if (name == "shm" || name == "shakedown") {
      name += "-2";
    }
    volume["name"] = name;
    for (Json* mount : mounts) (*mount)["name"] = name;
  }
  // A merged patch would take a volume's second mount for a change to its first.
  std::set<std::string> mounted;
  take_items(job.main, "volumeMounts", [&](const Json& mount) {
    const std::string name = text_field(mount, "/name");
    if (field_at(mount, "/mountPath") == "/dev/shm" || (name != "shm" && mounted.insert(name).second)) return false;
    import.add_operation(
        fmt::format("/spec/replicatedJobs/{}/template/spec/template/spec/containers/0/volumeMounts/-", job.index),
        mount);
    return true;
  });
}

void finish_pod(JobSetImport& import, ImportedJob& job) {
  take_probes(import, job);
  if (const Json folder = take_field(job.main, "/workingDir"); !folder.is_null()) {
    job.keys["workdir"] = folder;
  } else {
    import.notes.add("Jobs start in a copy of this folder. To start in the image's, as the JobSet did, set `workdir`.");
  }
  const Json stack = {{"image", take_field(job.main, "/image")}};
  if (!stack["image"].is_string()) reject("the replicated job {} names no image", printable_line(job.name));
  std::string name = import.test;
  const Json& known = field_at(import.suite, "/stacks/" + name);
  if (!known.is_null() && known != stack) name += "-" + import.groups.at(job.name);
  import.suite["stacks"][name] = stack;
  job.keys["stack"] = name;
  if (job.main.size() == 1) return;
  Json& containers = job.pod["spec"]["containers"];
  if (containers.is_null()) containers = Json::array();
  containers.insert(containers.begin(), job.main);
}

}  // namespace shakedown::suite
