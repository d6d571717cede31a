// What a pod runs until its agent has taken over, and how long it does without a launcher. Pure.
#pragma once

#include "backend/backend.h"

namespace shakedown::backend::kubernetes {

// Below a post office, which is a folder of `shared`: OFFICE/RESOURCE/parcel has the agents and the suite's folder,
// OFFICE/RESOURCE/POD the letters to a pod, and this one the letters of all pods.
inline constexpr const char* kLauncherInbox = "letters-to-shakedown";
inline constexpr const char* kParcelFolder = "parcel";
inline constexpr const char* kPodNameVariable = "SHAKEDOWN_POD";
inline constexpr const char* kLeadRcloneToS3 = R"(export RCLONE_S3_ENDPOINT="${RCLONE_S3_ENDPOINT-$AWS_ENDPOINT_URL}")";

// Without word from a launcher: before the job starts, while it runs, and after its end.
struct Waits {
  Duration before{};
  Duration during{};  // 0: for ever
  Duration after{};

  Duration shortest() const;
};
Waits waits_of(const JobSpec& job);

// The main container's. `office` is as the pods see it, and empty if they are entered with `exec`.
std::vector<std::string> pod_command(const Launch& launch, const std::string& office);
// For `exec`: takes the agent from standard input unless it is there, and joins the stream to it.
std::vector<std::string> delivery_command();

}  // namespace shakedown::backend::kubernetes
