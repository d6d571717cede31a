#include "backend/kubernetes/eviction.h"

#include <fmt/core.h>

#include <thread>

#include "backend/ownership.h"
#include "base/error.h"
#include "base/json.h"
#include "base/url.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;

constexpr const char* kNodesPath = "/api/v1/nodes";
constexpr Duration kLongestDrain = 10min;

// A disruption budget's refusal is a passing one too.
Reply insist_on(Site& site, const Request& request) {
  const Time give_up = current_time() + 1min;
  for (int failures = 1;; ++failures) {
    Reply reply = site.api.sockets().wait_for(request);
    if (!is_passing(reply) || current_time() > give_up) return reply;
    std::this_thread::sleep_for(pause_after(failures));
  }
}

Json require_of_cluster(const Reply& reply, const std::string& action) {
  if (!reply.ok()) throw SystemError(fmt::format("the cluster would not {}: {}", action, reason_of(reply)));
  return parse_object(reply.body);
}

// Null labels are removed.
void mark_node(Site& site, const std::string& node, const Json& resource, const Json& owner, const Json& expiry) {
  const bool closed = !resource.is_null();
  const Json patch = {
      {"metadata", {{"labels", {{kAttemptLabel, resource}, {kOwnerLabel, owner}, {kExpiryLabel, expiry}}}}},
      {"spec", {{"unschedulable", closed}}}};
  const Reply reply = insist_on(site, {"PATCH", fmt::format("{}/{}", kNodesPath, node), dump_json(patch)});
  if (closed || reply.status != 404)
    require_of_cluster(reply, fmt::format("{} node {}", closed ? "cordon" : "uncordon", node));
}

std::vector<std::string> reopen_nodes(Site& site, const std::string& selector, bool dry_run = false) {
  const Reply reply = insist_on(site, {.path = fmt::format("{}?labelSelector={}", kNodesPath, url_encoded(selector))});
  // Whoever may not list nodes has closed none.
  if (reply.status == 403) return {};
  const Json list = require_of_cluster(reply, "list its nodes");
  std::vector<std::string> names;
  for (const Json& node : part_at(list, "items")) {
    const std::string name = text_at(node, "metadata.name");
    if (!dry_run) mark_node(site, name, nullptr, nullptr, nullptr);
    names.push_back("the cordon of node/" + name);
  }
  return names;
}

void evict_pod(Site& site, const std::string& pod) {
  const Json eviction = {{"apiVersion", "policy/v1"}, {"kind", "Eviction"}, {"metadata", {{"name", pod}}}};
  const Reply reply =
      insist_on(site, {"POST", fmt::format("{}/{}/eviction", site.api.path("pods"), pod), dump_json(eviction)});
  if (reply.status != 404) require_of_cluster(reply, "evict pod " + pod);
}

std::string attempt_selector(const std::string& resource) { return fmt::format("{}={}", kAttemptLabel, resource); }

}  // namespace

void Evictor::evict(const std::string& resource, const Pod& pod, bool drain) {
  if (!drain) return evict_pod(site_, pod.name);
  close_node(resource, pod.node);
  const std::string path =
      fmt::format("{}?labelSelector={}&fieldSelector={}", site_.api.path("pods"),
                  url_encoded(attempt_selector(resource)), url_encoded("spec.nodeName=" + pod.node));
  const Json list = require_of_cluster(insist_on(site_, {.path = path}), "list the job's pods");
  evict_pod(site_, pod.name);
  for (const Json& other : part_at(list, "items")) {
    if (const std::string name = text_at(other, "metadata.name"); name != pod.name) evict_pod(site_, name);
  }
}

// A node that someone else has closed is theirs to open.
void Evictor::close_node(const std::string& resource, const std::string& node) {
  const std::scoped_lock lock(mutex_);
  if (released_.contains(resource)) throw SystemError("the attempt has ended");
  const std::string path = fmt::format("{}?fieldSelector={}", kNodesPath, url_encoded("metadata.name=" + node));
  const Json list = require_of_cluster(insist_on(site_, {.path = path}), "list its nodes");
  for (const Json& found : part_at(list, "items")) {
    if (read_node(found).cordoned) continue;
    mark_node(site_, node, resource, owner_id(site_.context.home),
              std::to_string((current_time() + kLongestDrain).time_since_epoch() / 1s));
  }
}

bool Evictor::is_released(const std::string& resource) {
  const std::scoped_lock lock(mutex_);
  return released_.contains(resource);
}

void Evictor::reopen_once_gone(const std::string& resource, const Pod& pod) {
  const std::string path =
      fmt::format("{}?fieldSelector={}", site_.api.path("pods"), url_encoded("metadata.name=" + pod.name));
  for (const Time give_up = current_time() + kLongestDrain; current_time() < give_up;
       std::this_thread::sleep_for(500ms)) {
    if (is_released(resource)) return;
    const Reply reply = site_.api.sockets().wait_for({.path = path});
    if (reply.ok() && part_at(parse_object(reply.body), "items").empty()) break;
  }
  reopen_nodes(site_, attempt_selector(resource));
}

void Evictor::release(const std::string& resource) {
  {
    const std::scoped_lock lock(mutex_);
    released_.insert(resource);
  }
  reopen_nodes(site_, attempt_selector(resource));
}

std::vector<std::string> reopen_forgotten_nodes(Site& site, bool dry_run) {
  const int64_t now = current_time().time_since_epoch() / 1s;
  return reopen_nodes(site, fmt::format("{}={},{}<{}", kOwnerLabel, owner_id(site.context.home), kExpiryLabel, now),
                      dry_run);
}

}  // namespace shakedown::backend::kubernetes
