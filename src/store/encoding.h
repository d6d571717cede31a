// The files that the store writes into a job's folder. They are a file format: a name, once released, stays.
#pragma once

#include "model/records.h"

namespace shakedown::store {

// A job's folder has a copy of its provenance, packages included, so that it can be compared away from its store.
inline constexpr const char* kProvenanceName = "provenance.json";
void write_provenance(const fs::path& job_folder, const Provenance& provenance);
std::optional<Provenance> read_provenance(const fs::path& job_folder);
// Likewise, the folder of an attempt that failed says why.
void write_failure(const fs::path& attempt_folder, const Failure& failure);
std::optional<Failure> read_failure(const fs::path& attempt_folder);

}  // namespace shakedown::store
