#include "backend/gcp/holdings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>

#include "backend/failures.h"
#include "base/text.h"
#include "base/url.h"

namespace shakedown::backend::gcp {
namespace {

Answer for_each_item(Api& api, Request request, const std::string& key, const std::function<void(const Json&)>& take) {
  const std::string first_page = request.path;
  while (true) {
    Answer page = api.call(request);
    if (!page.ok()) return page;
    if (!list_at(page.body, "/unreachable").empty()) return {CallResult::passing, "the zone could not be reached"};
    for (const Json& item : list_at(page.body, "/" + key)) take(item);
    const std::string next = text_at(page.body, "/nextPageToken");
    if (next.empty()) return {};
    request.path = fmt::format("{}&pageToken={}", first_page, url_encoded(next));
  }
}

std::string short_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// Adds the holding if these labels are the owner's.
Holding* add_owned(Listing& listing, const std::string& resource, const Json& item, const std::string& labels,
                   const std::string& owner) {
  if (text_at(item, fmt::format("{}/{}", labels, kOwnerLabel)) != owner) return nullptr;
  Holding& holding = listing.holdings[resource];
  if (const auto seconds = parse_int(text_at(item, fmt::format("{}/{}", labels, kExpiryLabel))))
    holding.expiry = Time(std::chrono::seconds(std::clamp<int64_t>(*seconds, 0, int64_t{1} << 40)));
  return &holding;
}

Listing list_tpus(Api& api, const Place& place, const std::string& owner) {
  Listing listing;
  // The nodes come first, so that one that is going is seen with the suspension that explains it.
  std::map<std::string, std::map<std::string, Node>> nodes;
  listing.answer =
      for_each_item(api, {"GET", Service::tpu, place.path("nodes?pageSize=500")}, "nodes", [&](auto& item) {
        const std::string name = short_name(text_at(item, "/name"));
        Node& node = nodes[short_name(text_at(item, "/queuedResource"))][name] = {text_at(item, "/state")};
        for (const Json& worker : list_at(item, "/networkEndpoints")) {
          node.vms.push_back({fmt::format("{}-w-{}", name, node.vms.size()), text_at(worker, "/ipAddress"),
                              text_at(worker, "/accessConfig/externalIp")});
        }
      });
  if (!listing.answer.ok()) return listing;
  const Request request{"GET", Service::tpu, place.path("queuedResources?pageSize=500")};
  listing.answer = for_each_item(api, request, "queuedResources", [&](const Json& item) {
    const std::string resource = short_name(text_at(item, "/name"));
    Holding* holding = add_owned(listing, resource, item, "/tpu/nodeSpec/0/node/labels", owner);
    if (holding == nullptr) return;
    holding->state = text_at(item, "/state/state");
    holding->nodes = nodes[resource];
    if (holding->state == "FAILED")
      holding->error = read_status(item.value(Json::json_pointer("/state/failedData/error"), Json::object()));
  });
  return listing;
}

Listing list_vms(Api& api, const Place& place, const std::string& owner) {
  Listing listing;
  const std::string filter = url_encoded(fmt::format("labels.{} = \"{}\"", kOwnerLabel, owner));
  const Request request{"GET", Service::compute, place.path("instances?filter=" + filter)};
  listing.answer = for_each_item(api, request, "items", [&](const Json& item) {
    const std::string name = text_at(item, "/name");
    Holding* holding = add_owned(listing, name.substr(0, name.rfind('-')), item, "/labels", owner);
    if (holding == nullptr) return;
    const Vm vm{name, text_at(item, "/networkInterfaces/0/networkIP"),
                text_at(item, "/networkInterfaces/0/accessConfigs/0/natIP")};
    holding->nodes[name] = {text_at(item, "/status"), {vm}};
  });
  return listing;
}

bool is_up_or_coming(const std::string& state) {
  constexpr std::array kStates = {"READY",   "RUNNING",           "CREATING", "PROVISIONING", "STAGING", "PENDING",
                                  "UNKNOWN", "STATE_UNSPECIFIED", ""};
  return std::ranges::count(kStates, state) > 0;
}

Failure gone_failure(bool preempted, std::optional<int> host, std::string text) {
  if (preempted) return failure_here(Cause::preempted, "Google Cloud took the machines back.", std::move(text), host);
  return failure_here(Cause::node_lost, "A machine stopped, or was deleted.", std::move(text), host);
}

}  // namespace

Listing list_holdings(Api& api, const Place& place, const std::string& owner) {
  return place.tpu ? list_tpus(api, place, owner) : list_vms(api, place, owner);
}

std::vector<std::string> parts_of(const Place& place, const std::string& resource, const Holding& holding) {
  if (place.tpu) return {resource};
  const auto names = std::views::keys(holding.nodes);
  return {names.begin(), names.end()};
}

std::vector<Vm> ready_vms(const JobSpec& job, const std::string& resource, const Holding& holding) {
  if (wants_tpu(job) && holding.state != "ACTIVE") return {};
  std::vector<Vm> vms;
  for (const std::string& name : node_names(job, resource)) {
    const auto found = holding.nodes.find(name);
    if (found == holding.nodes.end()) return {};
    const Node& node = found->second;
    if ((node.state != "READY" && node.state != "RUNNING") || node.vms.empty()) return {};
    vms.insert(vms.end(), node.vms.begin(), node.vms.end());
  }
  return vms;
}

Loss loss_of(const JobSpec& job, const std::string& resource, const Holding& holding) {
  Loss loss;
  if (holding.state.starts_with("SUSPEND")) {
    for (int host = 0; host < job.where.total_hosts(); ++host)
      loss.hosts[host] = gone_failure(true, {}, fmt::format("queued resource {} is {}", resource, holding.state));
    return loss;
  }
  const std::vector<std::string> names = node_names(job, resource);
  const int each = job.where.total_hosts() / static_cast<int>(names.size());
  bool any_seen_down = false;
  for (int i = 0; i < std::ssize(names); ++i) {
    const auto found = holding.nodes.find(names[i]);
    const std::string state = found == holding.nodes.end() ? "gone" : found->second.state;
    if (is_up_or_coming(state)) continue;
    any_seen_down |= found != holding.nodes.end();
    const bool preempted =
        state == "PREEMPTED" || (job.where.target.gcp->provisioning == "spot" && state != "REPAIRING");
    for (int host = i * each; host < (i + 1) * each; ++host) {
      loss.hosts[host] = gone_failure(preempted, each == 1 ? std::optional(host) : std::nullopt,
                                      fmt::format("{} {} is {}", wants_tpu(job) ? "TPU node" : "VM", names[i], state));
    }
  }
  loss.by_absence = !loss.hosts.empty() && !any_seen_down;
  return loss;
}

}  // namespace shakedown::backend::gcp
