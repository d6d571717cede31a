// What went wrong beside a script that still exited 0.
#pragma once

#include <optional>

#include "evidence/clues/collector.h"
#include "judge/triage/triage.h"
#include "model/doubt.h"
#include "model/measurements.h"

namespace shakedown::judge {

// `logs` are the hosts' own, and `files` those that the job wrote. There are none unless every host ended well.
Doubts background_doubts(const evidence::Clues& logs, const evidence::Clues& files, const Circumstances& circumstances);

// The first line of these files that would have failed the job for its loss, had a host printed it.
std::optional<HostCitation> non_finite_loss_in(const evidence::Clues& files);

}  // namespace shakedown::judge
