#include "backend/gcp/lease.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/ownership.h"
#include "backend/ssh/errand.h"
#include "base/embedded.h"
#include "base/escape.h"
#include "base/text.h"

namespace shakedown::backend::gcp {
namespace {

constexpr const char* kWatchdogFolder = "/run/shakedown";

}  // namespace

Duration owner_timeout_of(const JobSpec& job) {
  return job.where.target.gcp->owner_timeout.value_or(kUsualOwnerTimeout);
}

std::string startup_script(const JobSpec& job, const Order& order) {
  const Place place = place_of(job, order.zone);
  const int64_t limit = std::chrono::ceil<std::chrono::seconds>(owner_timeout_of(job)).count();
  const std::vector<std::string> call = {"start",
                                         kWatchdogFolder,
                                         std::to_string(limit),
                                         std::to_string(std::clamp<int64_t>(limit / kSignsOfLife, 1, 60)),
                                         place.tpu ? "tpu" : "vm",
                                         url_of(delete_request(place, place.tpu ? order.resource : "")),
                                         place.tpu ? "tpu.nodes.delete" : "compute.instances.delete",
                                         url_of(permissions_request(place.project, {}))};
  return fmt::format("{}{}\n", data_file("gcp/watchdog.sh"), shell_join(call));
}

Lease::Lease(Loop& loop, const JobSpec& job, ssh::Links links)
    : loop_(loop), job_(job), links_(std::move(links)), calls_(links_.size()) {
  next_ = loop_.after(std::min<Duration>(owner_timeout_of(job_) / kSignsOfLife, std::chrono::seconds(10)),
                      [this] { renew(); });
}

void Lease::renew() {
  const auto input = [] { return ssh::make_input(fmt::format("cd {} && : >heard && cat lacks\n", kWatchdogFolder)); };
  for (size_t i = 0; i < links_.size(); ++i) {
    if (calls_[i]) continue;
    const auto done = [this, i](const ssh::Reply& reply) {
      if (reply.ok()) lacking_ = printable_line(trim(reply.out), 100);
      calls_[i].reset();
    };
    calls_[i] = ssh::run_errand(loop_, {.link = links_[i], .name = "shakedown", .input = input, .done = done});
  }
  next_ = loop_.after(owner_timeout_of(job_) / kSignsOfLife, [this] { renew(); });
}

std::vector<std::string> Lease::warnings() const {
  if (lacking_.empty()) return {};
  return {fmt::format(
      "the machines' service account lacks {} in the project, so if Shakedown is killed {}; grant it that", lacking_,
      wants_tpu(job_) ? "the TPU is paid for until `gc` deletes it" : "the VMs only turn themselves off")};
}

}  // namespace shakedown::backend::gcp
