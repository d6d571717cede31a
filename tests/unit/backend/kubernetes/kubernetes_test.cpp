#include <gmock/gmock.h>

#include <random>

#include "backend/kubernetes/container_log.h"
#include "backend/kubernetes/host.h"
#include "backend/kubernetes/patch.h"
#include "base/error.h"
#include "base/json.h"
#include "base/yaml.h"
#include "base/yaml_emitter.h"
#include "protocol/frames.h"

namespace shakedown::backend::kubernetes {
namespace {

std::optional<Cause> cause_of_pod(std::string_view status, bool deleted = false, const Why* node = nullptr) {
  Json object = {{"status", Json::parse(status)}};
  if (deleted) object["metadata"]["deletionTimestamp"] = "2027-01-01T00:00:00Z";
  const auto trouble = trouble_of(read_pod(object), 0, node);
  return trouble ? std::optional(trouble->cause) : std::nullopt;
}

std::string main_in(std::string_view state) {
  return fmt::format(R"({{"containerStatuses": [{{"name": "main", "state": {}}}]}})", state);
}

std::string disrupted_by(std::string_view reason) {
  return fmt::format(R"({{"conditions": [{{"type": "DisruptionTarget", "status": "True", "reason": "{}"}}]}})", reason);
}

const Json& pod_spec_of(const Json& jobset) {
  return part_at(jobset["spec"]["replicatedJobs"][0], "template.spec.template.spec");
}

TEST(KubernetesTrouble, EachStateOfAPodHasItsCause) {
  EXPECT_EQ(cause_of_pod(main_in(R"({"terminated": {"reason": "OOMKilled", "exitCode": 137}})")), Cause::host_oom);
  EXPECT_EQ(cause_of_pod(main_in(R"({"waiting": {"reason": "ImagePullBackOff"}})")), Cause::image_pull);
  EXPECT_EQ(cause_of_pod(main_in(R"({"waiting": {"reason": "CreateContainerConfigError"}})")), Cause::bad_config);
  EXPECT_EQ(cause_of_pod(R"({"phase": "Failed", "reason": "Evicted", "message": "low on resource: memory"})"),
            Cause::preempted);
  EXPECT_EQ(
      cause_of_pod(R"({"phase": "Failed", "reason": "Evicted", "message": "low on resource: ephemeral-storage"})"),
      Cause::storage);
  EXPECT_EQ(cause_of_pod(R"({"phase": "Failed", "reason": "UnexpectedAdmissionError"})"), Cause::device_fault);
  EXPECT_EQ(cause_of_pod(disrupted_by("EvictionByEvictionAPI"), true), Cause::preempted);
  EXPECT_EQ(cause_of_pod(disrupted_by("DeletionByTaintManager"), true), Cause::node_lost);
  const Why silent{"NodeStatusUnknown"};
  EXPECT_EQ(cause_of_pod(main_in(R"({"running": {}})"), false, &silent), Cause::node_lost);
}

TEST(KubernetesTrouble, AHealthyOrSparedPodHasNone) {
  EXPECT_FALSE(cause_of_pod(main_in(R"({"running": {}})")));
  EXPECT_FALSE(cause_of_pod(main_in(R"({"waiting": {"reason": "ContainerCreating"}})")));
  EXPECT_FALSE(cause_of_pod(disrupted_by("PreemptionByScheduler")));
}

TEST(KubernetesTrouble, APodThatEndedByItselfIsNeverAPass) {
  EXPECT_EQ(cause_of_pod(main_in(R"({"terminated": {"reason": "Completed", "exitCode": 0}})")), Cause::storage);
}

TEST(KubernetesTrouble, WaitingInTheQueueIsNoPreemption) {
  EXPECT_FALSE(trouble_of(Sighting{.listed = true, .suspended = true}, false));
  EXPECT_EQ(trouble_of(Sighting{.listed = true, .suspended = true}, true)->cause, Cause::preempted);
}

TEST(KubernetesTrouble, APodMayBeSeenBeforeItsAdmission) {
  Sighting seen{.listed = true, .suspended = true};
  seen.pods["uid"] = {};
  EXPECT_GE(trouble_of(seen, false)->patience, std::chrono::seconds(10));
}

TEST(KubernetesManifest, TheImageIsTheStacksOrElseOneWithItsPython) {
  const auto image = [](const Launch& launch, const char* python) {
    return pod_spec_of(render_jobset(launch, {.pythons = {{"", python}}}))["containers"][0]["image"].get<std::string>();
  };
  EXPECT_EQ(image({}, "3.11"), "python:3.11");
  EXPECT_EQ(image({.image = "example.org/jax:nightly@sha256:ab"}, "3.11"), "example.org/jax@sha256:ab");
}

TEST(KubernetesManifest, ABlamedNodeIsRuledOutOnlyIfAnotherCanTakeThePod) {
  const auto is_ruled_out = [](const Node& other) {
    const Nodes nodes = {{"bad", {}}, {"other", other}};
    const Json jobset = render_jobset({.avoid = {"bad"}}, {}, &nodes);
    return part_at(pod_spec_of(jobset), "affinity.nodeAffinity")
        .contains("requiredDuringSchedulingIgnoredDuringExecution");
  };
  EXPECT_TRUE(is_ruled_out({}));
  EXPECT_FALSE(is_ruled_out({.cordoned = true}));
  EXPECT_FALSE(is_ruled_out({.taints = {"reserved"}}));
}

TEST(KubernetesPatch, ListsMergeByNameOrElseAreReplaced) {
  Json base = Json::parse(R"({"env": [{"name": "a", "value": "1"}, {"name": "b"}], "args": ["x"], "gone": 1})");
  apply_patch(
      base,
      R"({"env": [{"value": "2"}, {"name": "b", "$patch": "delete"}, {"name": "c"}], "args": ["y"], "gone": null})",
      "patch");
  EXPECT_EQ(dump_json(base), R"({"env":[{"name":"a","value":"2"},{"name":"c"}],"args":["y"]})");
  apply_patch(base, R"({"ports": [{"name": "absent", "$patch": "delete"}]})", "patch");
  EXPECT_EQ(base["ports"], Json::array());
  EXPECT_THROW(apply_patch(base, R"([{"op": "remove", "path": "/nothing"}])", "patch"), InputError);
}

TEST(KubernetesPatch, AnyTextSurvivesBeingPrinted) {
  for (const char* text : {"", "a: b", "#x", "- y", "$(touch z)\n'\"", "\xe2\x80\xa8 \xc2\x85 \x7f \xc3\xa9", " x "}) {
    EXPECT_EQ(yaml::parse(yaml::dump({{"key", text}}), "manifest").at("key").text(), text);
  }
  EXPECT_EQ(yaml::dump(Json::array({"no", "1", 1})), "- \"no\"\n- \"1\"\n- 1\n");
}

TEST(KubernetesLog, OnlyWhatIsNewIsSalvaged) {
  EXPECT_EQ(rest_of_log("a\nb\na\nc\n", "a\n", 2), "b\na\nc\n");
  EXPECT_EQ(rest_of_log("y\nz\n", "y\n", 100'000).size(), 2);
  EXPECT_EQ(rest_of_log("a\n", "a\nb\n", 4), "");
  EXPECT_EQ(rest_of_log("a\n", "", 0), "a\n");
}

TEST(KubernetesLog, EachLineArrivesOnceWhereverTheStreamBreaks) {
  std::string whole;
  std::vector<size_t> starts;
  for (int line = 0; line < 50; ++line) {
    starts.push_back(whole.size());
    whole += fmt::format("2027-01-01T00:00:{:02}.{:09}Z same words\n", line / 10, line);
  }
  std::mt19937 random(1);
  std::string copy;
  while (copy.size() < whole.size()) {
    // The server goes back to the start of a second.
    size_t at = starts[static_cast<size_t>(std::max<ptrdiff_t>(0, std::ranges::count(copy, '\n') - 1)) / 10 * 10];
    NewLines lines(copy);
    for (size_t pieces = random() % 40, size = 0; pieces > 0 && at < whole.size(); --pieces, at += size)
      copy += lines.take(std::string_view(whole).substr(at, size = random() % 60));
  }
  EXPECT_EQ(copy, whole);
}

TEST(KubernetesLog, ALineThatIsStampedOutOfOrderIsKeptAndTheKubeletsRemarkIsNot) {
  const std::string lines = "2027-01-01T00:00:02.000000000Z out\n2027-01-01T00:00:01.000000000Z error\n";
  EXPECT_EQ(NewLines().take(lines + "unable to retrieve container logs\n"), lines);
}

TEST(KubernetesManifest, OnlyARoleWithAnAcceleratorGetsWhatItsNodesHave) {
  Launch launch{.resource = "r"};
  launch.job.where.target.kubernetes = {.networks = {"fast"}, .ramdisk = "/local"};
  const Accelerator tpu{.name = "v6e-16", .tpu = true, .hosts = 4, .topology = "4x4"};
  launch.job.roles = {{.name = "A_name_that_no_pod_can_have"},
                      {.name = "trainer", .hardware = tpu, .hosts = 4, .slices = 2}};
  const Json jobset = render_jobset(launch, {});
  const Json& jobs = jobset["spec"]["replicatedJobs"];
  for (const char* text : {"/local", "fast", "exclusive-topology", "r-trainer-0-0.r"}) {
    EXPECT_THAT(dump_json(jobs[1]), testing::HasSubstr(text));
    EXPECT_THAT(dump_json(jobs[0]) + dump_json(jobset["metadata"]), testing::Not(testing::HasSubstr(text)));
  }
  EXPECT_EQ(jobs[0]["name"], "role-0");
  const RolePods trainer = role_pods(launch)[1];
  EXPECT_EQ(trainer.host_in({.group = "trainer", .slice = 1, .index = 2}), 7);
  EXPECT_FALSE(trainer.host_in({.group = "role-0"}));
}

TEST(KubernetesManifest, NoRoleTakesTheNameThatAnotherIsGiven) {
  Launch launch{.resource = "r"};
  launch.job.roles = {{.name = "A_name_that_no_pod_can_have"}, {.name = "role-0"}};
  const std::vector<RolePods> pods = role_pods(launch);
  EXPECT_NE(pods[0].group, pods[1].group);
}

TEST(KubernetesFrames, ArriveWhereverTheStreamIsCut) {
  std::mt19937 random(1);
  std::vector<std::string> sent(200);
  std::string stream;
  for (std::string& data : sent) {
    for (size_t left = random() % 50; left > 0; --left) data += "\n 01b\0"[random() % 6];
    stream += protocol::frame(protocol::Say::bytes, "a\nname", data);
  }
  protocol::FrameReader reader;
  std::vector<std::string> received;
  for (size_t at = 0, size = 0; at < stream.size(); at += size) {
    reader.feed(std::string_view(stream).substr(at, size = random() % 40));
    while (const auto frame = reader.next()) received.push_back(frame->data);
  }
  EXPECT_EQ(received, sent);
  reader.feed("sh: not found\n");
  EXPECT_TRUE(!reader.next() && reader.damaged());
}

}  // namespace
}  // namespace shakedown::backend::kubernetes
