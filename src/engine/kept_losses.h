// What a comparison needs of a job beyond the store: every point of its loss, and each host's own. For a job with large
// logs this is kept in its folder, so that they are read once.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "evidence/log/discovery.h"
#include "evidence/metrics/host_loss.h"
#include "model/measurements.h"

namespace shakedown::engine {

// More would take too much memory while a job runs, and no longer spare a comparison much of its time.
inline constexpr size_t kMostKeptLosses = 2'000'000;

// `bytes` is how much was read for them. Keeps nothing if reading that again is quick, or the folder cannot be written.
void keep_losses(const fs::path& job_folder, const FileSelection& selection, uintmax_t bytes,
                 const Measurements& measured, const std::vector<evidence::HostLoss>& host_losses);
// With no metrics but the losses. Nothing if none were kept, or if a log or a file has changed since.
std::optional<Measurements> kept_losses(const fs::path& job_folder, const FileSelection& selection,
                                        std::vector<evidence::HostLoss>* host_losses);

uintmax_t bytes_in(std::span<const evidence::FoundFile> files);
// Those that a job's measurements come from.
std::vector<evidence::FoundFile> measured_files(const fs::path& job_folder, const FileSelection& selection);

}  // namespace shakedown::engine
