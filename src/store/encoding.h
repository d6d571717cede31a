// The stored forms of the records' parts. They are a file format: a name, once released, stays.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json_fwd.h"
#include "model/records.h"

namespace shakedown::store {

template <Worded Enum>
Enum stored_enum(std::string_view word) {
  const auto value = enum_named<Enum>(word);
  if (!value) reject("the store holds the unknown word \"{}\"; it is damaged", word);
  return *value;
}

std::string encode_points(const std::vector<Point>& points);
std::vector<Point> decode_points(std::string_view text);
std::string encode_citation(const Citation& citation);
Citation decode_citation(std::string_view text);

// A job's folder has a copy of its provenance, packages included, so that it can be compared away from its store.
inline constexpr const char* kProvenanceName = "provenance.json";
void write_provenance(const fs::path& job_folder, const Provenance& provenance);
std::optional<Provenance> read_provenance(const fs::path& job_folder);
// Likewise, the folder of an attempt that failed says why.
void write_failure(const fs::path& attempt_folder, const Failure& failure);
std::optional<Failure> read_failure(const fs::path& attempt_folder);

}  // namespace shakedown::store
