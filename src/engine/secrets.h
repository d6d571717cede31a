// Keeps a job's secrets out of all that is stored of an attempt.
#pragma once

#include "backend/backend.h"
#include "engine/reader.h"
#include "judge/triage/triage.h"
#include "model/doubt.h"

namespace shakedown::engine {

// Does what a runner has not: one that was killed, or that shares a folder with others, or met a compressed log. Gives
// a doubt for each file that was deleted instead, here or on its host.
Doubts mask_collected_files(const backend::Launch& launch, const judge::Circumstances& circumstances);

// Files behind links are read and not rewritten, so what is quoted from them may still hold a secret.
void mask_findings(const JobSpec& job, JudgedAttempt& judged);

}  // namespace shakedown::engine
