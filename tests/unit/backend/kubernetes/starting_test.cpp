#include <gmock/gmock.h>

#include "backend/kubernetes/api.h"
#include "backend/kubernetes/manifest.h"
#include "backend/kubernetes/startup.h"
#include "backend/kubernetes/trouble.h"
#include "base/json.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

Event event_of(std::string about, std::string reason, std::string message = "", std::string time = "") {
  const bool warning = reason.starts_with("Failed") || reason == "Pending";
  return {std::move(about), warning, {std::move(reason), std::move(message)}, std::move(time)};
}

TEST(KubernetesPull, AnOldErrorDoesNotCountWhileTheNextPullRuns) {
  Sighting seen;
  const Pod& pod = note_pod(seen, "uid", {.name = "p", .node = "n", .waiting = {"ErrImagePull", "i/o timeout"}});
  EXPECT_GE(trouble_of(pod, 0, nullptr)->patience, 10min);
  note_event(seen, event_of("Pod p", "Failed", "", "2027-01-01T00:00:01Z"));
  EXPECT_LT(trouble_of(pod, 0, nullptr)->patience, 80s);
  note_event(seen, event_of("Pod p", "Pulling", "Pulling image x", "2027-01-01T00:00:12Z"));
  note_event(seen, event_of("Pod p", "BackOff", "", "2027-01-01T00:00:02Z"));
  note_event(seen, event_of("Pod other", "Failed", "", "2027-01-01T00:00:13Z"));
  note_pod(seen, "uid", {.name = "p", .node = "n", .waiting = {"ImagePullBackOff", "x: not found"}});
  EXPECT_FALSE(trouble_of(pod, 0, nullptr));
  EXPECT_EQ(why_waiting(seen, 1), "pod p on n: Pulling: Pulling image x");
  note_event(seen, event_of("Pod p", "Failed", "", "2027-01-01T00:00:14Z"));
  EXPECT_EQ(trouble_of(pod, 0, nullptr)->patience, 15s);
}

TEST(KubernetesSidecar, ThatKeepsFailingItsProbeIsTheNodesFault) {
  Json pod = Json::parse(
      R"({"status": {"initContainerStatuses": [{"name": "s", "started": false, "state": {"running": {}}}]}})");
  EXPECT_FALSE(trouble_of(read_pod(pod), 0, nullptr));
  pod["status"]["initContainerStatuses"][0]["lastState"]["terminated"]["reason"] = "Error";
  EXPECT_EQ(trouble_of(read_pod(pod), 0, nullptr)->cause, Cause::device_fault);
}

TEST(KubernetesRefusal, OnlyOneThatCannotPassEndsTheAttempt) {
  const auto ends = [](const char* message, const char* reason = "FailedCreate") {
    Sighting seen;
    note_pod(seen, "leader", {.name = "p"});
    note_event(seen, event_of("Job j", reason, message));
    EXPECT_FALSE(trouble_of(seen, false, 1));
    const bool ended = trouble_of(seen, false, 3).has_value();
    note_pod(seen, "follower", {.name = "q"});
    EXPECT_FALSE(trouble_of(seen, false, 3));
    return ended;
  };
  EXPECT_TRUE(ends(R"(admission webhook "warden" denied the request: no privileges)"));
  EXPECT_TRUE(ends(R"(job "j" creation failed: admission webhook "w" denied the request: no)", "JobCreationFailed"));
  EXPECT_TRUE(ends(R"(pods "p" is forbidden: ValidatingAdmissionPolicy 'x' with binding 'y' denied request: no)"));
  EXPECT_TRUE(ends(R"(admission webhook "mpod.kb.io" denied the request: node does not have topology label: pool)"));
  EXPECT_FALSE(ends(R"(admission webhook "vpod.kb.io" denied the request: follower pod node selector not set)"));
  EXPECT_FALSE(ends(R"(admission webhook "vpod.kb.io" denied the request: expected 1 leader pod (p), but got 0)"));
  EXPECT_FALSE(ends(R"(pods "p" is forbidden: exceeded quota: gpus)"));
  EXPECT_FALSE(ends(R"(Internal error occurred: failed calling webhook "w": connection refused)"));
}

TEST(KubernetesWaiting, IsExplainedByWhatHoldsItNow) {
  Sighting seen{.suspended = true};
  note_event(seen, event_of("Workload jobset-j", "Pending", "insufficient unused quota for cpu"));
  EXPECT_EQ(why_waiting(seen, 2), "Pending: insufficient unused quota for cpu");
  EXPECT_FALSE(trouble_of(seen, false, 2));
  seen.suspended = false;
  EXPECT_EQ(why_waiting(seen, 2), "waiting for its pods to be created");
  note_pod(seen, "a", {.name = "a", .unscheduled = {"Unschedulable", "0/2 nodes are available"}});
  note_event(seen, event_of("Pod a", "TriggeredScaleUp", "pool 0->2"));
  note_event(seen, event_of("Job j", "FailedCreate", "follower pod node selector not set"));
  EXPECT_EQ(why_waiting(seen, 2),
            "0 of 2 pods run; pod a: Unschedulable: 0/2 nodes are available; TriggeredScaleUp: pool 0->2");
  note_pod(seen, "a", {.name = "a", .node = "n", .running = true});
  note_pod(seen, "b", {.name = "b", .node = "m"});
  note_event(seen, event_of("Pod b", "FailedMount", "no sidecar"));
  EXPECT_EQ(why_waiting(seen, 2), "1 of 2 pods run; pod b on m: FailedMount: no sidecar");
}

TEST(KubernetesProxy, IsAssumedUnlessTheServerIsPlainlyExempt) {
  const auto uses = [](const char* server, std::map<std::string, std::string> variables) {
    return may_use_proxy(server, [&](const char* name) { return variables[name]; });
  };
  EXPECT_FALSE(uses("https://a.example.org", {{"HTTP_PROXY", "p"}}));
  EXPECT_TRUE(uses("https://a.example.org", {{"https_proxy", "p"}, {"NO_PROXY", "ample.org,"}}));
  EXPECT_FALSE(uses("https://a.example.org:6443/k8s", {{"HTTPS_PROXY", "p"}, {"no_proxy", "x, example.org"}}));
  EXPECT_FALSE(uses("https://127.0.0.1:6443", {{"HTTPS_PROXY", "p"}}));
  EXPECT_TRUE(uses("https://10.0.0.1", {{"HTTPS_PROXY", "p"}, {"NO_PROXY", "192.168.0.0/16"}}));
}

TEST(KubernetesManifest, EndsByItselfAndIsLeftAloneUntilThen) {
  Launch launch;
  EXPECT_EQ(waits_of(launch.job).before, 10min);
  EXPECT_EQ(waits_of(launch.job).during, 30min);
  launch.job.checks.timeout = 2h;
  launch.job.where.queue_timeout = 3h;
  const Json job = as_indexed_job(render_jobset(launch, {}));
  EXPECT_GT(job["spec"]["activeDeadlineSeconds"], 6 * 3600);
  EXPECT_LT(job["spec"]["activeDeadlineSeconds"], 8 * 3600);
  EXPECT_EQ(job["spec"]["template"]["metadata"]["annotations"]["karpenter.sh/do-not-disrupt"], "true");
}

TEST(KubernetesManifest, AsksForTheFuseSidecarWhereAVolumeNeedsIt) {
  const auto notes = [](const char* volume) {
    Launch launch;
    launch.job.where.target.kubernetes.emplace().volumes["/data"] = volume;
    return dump_json(pod_templates_of(render_jobset(launch, {.fuse_claims = {"bucket"}}))
                         .begin()
                         ->second["metadata"]["annotations"]);
  };
  const auto asks = HasSubstr(R"("gke-gcsfuse/volumes":"true")");
  EXPECT_THAT(notes(R"({"csi": {"driver": "gcsfuse.csi.storage.gke.io"}})"), asks);
  EXPECT_THAT(notes(R"({"persistentVolumeClaim": {"claimName": "bucket"}})"), asks);
  EXPECT_THAT(notes(R"({"persistentVolumeClaim": {"claimName": "disk"}})"), testing::Not(asks));
}

}  // namespace
}  // namespace shakedown::backend::kubernetes
