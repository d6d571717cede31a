#include "backend/kubernetes/queue.h"

#include <algorithm>
#include <set>

#include "backend/kubernetes/objects.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;

Json object_at(Api& api, const std::string& path) {
  const Reply reply = api.sockets().wait_for({.path = path});
  return reply.ok() ? parse_object(reply.body) : Json();
}

// A limit without a request is the request too.
std::set<std::string> requested_by(const Json& pod) {
  std::set<std::string> names;
  for (const char* list : {"spec.initContainers", "spec.containers"}) {
    for (const Json& container : part_at(pod, list)) {
      Json amounts = Json::object();
      for (const char* key : {"resources.limits", "resources.requests"}) {
        if (part_at(container, key).is_object()) amounts.update(part_at(container, key));
      }
      for (const auto& [name, amount] : amounts.items()) {
        if (dump_json(amount).find_first_of("123456789") != std::string::npos) names.insert(name);
      }
    }
  }
  return names;
}

// The starts of the names of resources that need no quota under their own names. "" stands for all.
std::vector<std::string> exempt_prefixes(Api& api) {
  const Json map = object_at(api, "/api/v1/namespaces/kueue-system/configmaps/kueue-manager-config");
  const Json& data = part_at(map, "data");
  const auto text = data.find("controller_manager_config.yaml");
  if (text == data.end() || !text->is_string()) return {""};
  try {
    const yaml::Node configuration = yaml::parse(text->get<std::string>(), "Kueue's configuration");
    const yaml::Node* resources = configuration.find("resources");
    if (resources == nullptr || resources->is_null()) return {};
    const yaml::Node* strategy = resources->find("quotaCheckStrategy");
    if (strategy != nullptr && strategy->text() == "IgnoreUndeclared") return {""};
    std::vector<std::string> prefixes;
    if (const yaml::Node* excluded = resources->find("excludeResourcePrefixes")) prefixes = excluded->texts();
    if (const yaml::Node* transformations = resources->find("transformations")) {
      for (const yaml::Node& each : transformations->items()) prefixes.push_back(each.at("input").text());
    }
    return prefixes;
  } catch (const InputError&) {
    return {""};
  }
}

}  // namespace

std::vector<std::string> uncovered_resources(Api& api, const std::string& queue, const Json& pod) {
  std::set<std::string> missing = requested_by(pod);
  if (missing.empty()) return {};
  const std::string version = text_at(object_at(api, "/apis/kueue.x-k8s.io"), "preferredVersion.groupVersion");
  const std::string name = text_at(object_at(api, api.path("localqueues", version) + "/" + queue), "spec.clusterQueue");
  const Json cluster_queue =
      name.empty() ? Json() : object_at(api, fmt::format("/apis/{}/clusterqueues/{}", version, name));
  if (cluster_queue.is_null()) return {};
  for (const Json& group : part_at(cluster_queue, "spec.resourceGroups")) {
    for (const Json& covered : part_at(group, "coveredResources")) {
      if (covered.is_string()) missing.erase(covered.get<std::string>());
    }
  }
  for (const std::string& prefix : missing.empty() ? std::vector<std::string>() : exempt_prefixes(api))
    std::erase_if(missing, [&](const std::string& resource) { return resource.starts_with(prefix); });
  return {missing.begin(), missing.end()};
}

std::optional<int64_t> QueuePlaces::place_of(const std::string& resource) {
  if (!queue_.empty() && !asking_ && loop_.now() >= due_) ask("v1beta2");
  const auto found = places_.find(resource);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

void QueuePlaces::ask(const std::string& version) {
  const std::string queues = api_.path("localqueues", "visibility.kueue.x-k8s.io/" + version);
  asking_ = api_.sockets().request({.path = fmt::format("{}/{}/pendingworkloads", queues, queue_)},
                                   [this, version](const Reply& reply) {
                                     if (reply.status == 404 && version == "v1beta2") return ask("v1beta1");
                                     due_ = loop_.now() + (reply.ok() || is_passing(reply) ? Duration(10s) : 10min);
                                     places_.clear();
                                     const Json summary = parse_object(reply.body);
                                     for (const Json& workload : part_at(summary, "items")) {
                                       const Json& position = part_at(workload, "positionInClusterQueue");
                                       for (const Json& owner : part_at(workload, "metadata.ownerReferences")) {
                                         if (position.is_number_integer())
                                           places_[text_at(owner, "name")] = position.get<int64_t>() + 1;
                                       }
                                     }
                                     asking_.reset();
                                   });
}

}  // namespace shakedown::backend::kubernetes
