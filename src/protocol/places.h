// Places that the host runner makes and that the launcher must know.
#pragma once

#include <string_view>

namespace shakedown::protocol {

// Stands for the job's copy of its stack in the variables that are recorded.
inline constexpr std::string_view kStackFolderMark = "$VIRTUAL_ENV";

// Below the folder of a pod's agent.
inline constexpr const char* kPodAttemptFolder = "attempt";
// If the launcher has sent this script, it is run when the job's files would otherwise go with the pod.
inline constexpr const char* kPodRescueScript = "rescue.sh";

}  // namespace shakedown::protocol
