#include "backend/gcp/upkeep.h"

#include "backend/gcp/disposal.h"
#include "backend/gcp/keys.h"
#include "backend/ownership.h"
#include "backend/ssh/link.h"
#include "base/error.h"
#include "base/text.h"
#include "base/url.h"

namespace shakedown::backend::gcp {
namespace {

std::vector<std::string> permissions_for(bool tpu) {
  if (tpu) return {"tpu.nodes.create", "tpu.nodes.list", "tpu.nodes.delete", "tpu.operations.get"};
  return {"compute.instances.create",    "compute.instances.list",        "compute.instances.delete",
          "compute.instances.setLabels", "compute.instances.setMetadata", "compute.instances.setServiceAccount",
          "compute.disks.create",        "compute.zoneOperations.get"};
}

Answer test_permissions(Api& api, const std::string& project, const std::vector<std::string>& permissions) {
  return api.call_patiently(permissions_request(project, permissions));
}

// Jobs need no Resource Manager, so a project may well have it turned off.
bool is_turned_off(const Answer& answer) {
  return answer.outcome == CallResult::denied && contains(answer.message, "has not been used in project");
}

struct Swept {
  std::vector<std::string> removed;
  std::vector<std::string> troubles;
};

void sweep_place(Api& api, const Place& place, const Listing& listing, const Context& context, bool dry_run,
                 Swept& swept) {
  for (const auto& [resource, holding] : listing.holdings) {
    const fs::path mark = abandoned_mark(context.home, place, resource);
    if (!(holding.expiry && *holding.expiry < current_time()) && !fs::exists(mark)) continue;
    bool all_gone = !dry_run;
    for (const std::string& part : parts_of(place, resource, holding)) {
      const Answer answer = dry_run ? Answer() : api.call_patiently(delete_request(place, part));
      const std::string name = fmt::format("{} {} in {}", place.tpu ? "queued resource" : "VM", part, place.zone);
      if (answer.ok()) swept.removed.push_back(name);
      if (answer.ok() || answer.outcome == CallResult::missing) continue;
      swept.troubles.push_back(fmt::format("{}: {}", name, answer.message));
      all_gone = false;
    }
    if (all_gone) remove_tree(mark);
  }
}

}  // namespace

std::vector<Examination> diagnose_here(Api& api, const TargetSpec& target) {
  std::string missing = ssh::missing_for_ssh(target);
  if (!find_program("ssh-keygen")) missing = "needs ssh-keygen, which is not on PATH; install it";
  const std::string key = ssh::own_file(target.gcp->ssh_key);
  if (!key.empty() && !fs::exists(key)) missing = fmt::format("has the \"ssh_key\" {}, which does not exist", key);
  if (!missing.empty()) return {{false, "tools", missing}};
  try {
    api.token();
    return {{true, "login", "there is an access token"}};
  } catch (const std::runtime_error& error) {
    return {{false, "login", fmt::format("cannot log in: {}", error.what())}};
  }
}

Examination diagnose_project(Api& api, const TargetSpec& target) {
  const Answer answer = test_permissions(api, target.gcp->project, permissions_for(false));
  if (is_turned_off(answer)) return {true, "project", "its permissions are unchecked, as Resource Manager is off"};
  return {answer.ok(), "project", answer.ok() ? target.gcp->project + " answers" : answer.message};
}

bool check_project(Api& api, const JobSpec& job) {
  const GcpSettings& gcp = *job.where.target.gcp;
  std::vector<std::string> lacking = permissions_for(wants_tpu(job));
  const Answer granted = test_permissions(api, gcp.project, lacking);
  if (granted.outcome == CallResult::passing) return false;
  if (!granted.ok() && !is_turned_off(granted))
    reject("target \"{}\" cannot use project {}: {}; check its name and the login", job.where.target.name, gcp.project,
           granted.message);
  for (const Json& permission : list_at(granted.body, "/permissions")) std::erase(lacking, text_at(permission, ""));
  if (granted.ok() && !lacking.empty()) {
    reject("target \"{}\": the login lacks {} in project {}; grant it {}", job.where.target.name, join(lacking, ", "),
           gcp.project, wants_tpu(job) ? "roles/tpu.admin" : "roles/compute.instanceAdmin.v1");
  }
  for (const std::string& zone : zones_of(gcp)) {
    const Place place = place_of(job, zone);
    const std::string type = (place.tpu ? "acceleratorTypes/" : "machineTypes/") + url_encoded(type_of(job));
    const Answer offered = api.call_patiently({"GET", place.service(), place.path(type)});
    if (offered.outcome == CallResult::passing) return false;
    if (offered.ok()) continue;
    reject("target \"{}\" cannot have {} in {}: {}{}", job.where.target.name, type_of(job), zone, offered.message,
           offered.outcome == CallResult::missing ? "; choose a zone that offers it" : "");
  }
  return true;
}

std::vector<std::string> sweep_zones(Api& api, const TargetSpec& target, const Context& context, bool dry_run) {
  // A home that has created nothing has no owner's id of its own.
  if (!fs::is_directory(context.home)) return {};
  api.token();
  const std::string owner = owner_id(context.home);
  Swept swept;
  for (const std::string& zone : zones_of(*target.gcp)) {
    int closed = 0;
    for (const bool tpu : {true, false}) {
      const Place place{target.gcp->project, zone, tpu};
      const Listing listing = patiently([&] { return list_holdings(api, place, owner); }, &Listing::answer);
      if (listing.answer.ok()) {
        sweep_place(api, place, listing, context, dry_run, swept);
      } else if (listing.answer.outcome == CallResult::passing || ++closed == 2) {
        // A project that uses only one of the two APIs may have the other closed.
        swept.troubles.push_back(fmt::format("{} in {}: {}", tpu ? "TPUs" : "VMs", zone, listing.answer.message));
      }
    }
  }
  if (!dry_run) remove_expired_keys(context.home, current_time());
  if (swept.troubles.empty()) return swept.removed;
  const std::string but = swept.removed.empty() || dry_run ? "" : "; it did remove " + join(swept.removed, ", ");
  throw SystemError(join(swept.troubles, "; ") + but);
}

}  // namespace shakedown::backend::gcp
