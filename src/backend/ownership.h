// Whose everything that a back end creates is, and when it ends. By these two labels `gc` knows what it may remove.
#pragma once

#include <string>

#include "base/files.h"
#include "base/time.h"
#include "model/job_spec.h"

namespace shakedown::backend {

// How long machines are kept for an attempt that no process looks after.
inline constexpr Duration kUsualOwnerTimeout = std::chrono::minutes(30);
// An owner gives this many signs of life in that time, and as often they are looked for.
inline constexpr int kSignsOfLife = 6;

// Stands for this home; 16 hexadecimal digits, all zero while there is no home. Blocks briefly.
std::string owner_id(const fs::path& home);
// By when an attempt submitted at `now` is surely over: a week each for the queue and the job where they have no limit,
// and an hour to spare.
Time expiry_of(const JobSpec& job, Time now);

}  // namespace shakedown::backend
