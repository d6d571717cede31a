// Gathers the measurements of one job from its logs, as they arrive, and from its files.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>

#include "base/files.h"
#include "base/time.h"
#include "base/yaml.h"
#include "evidence/log/discovery.h"
#include "evidence/log/own_files.h"
#include "evidence/metrics/host_loss.h"
#include "model/measurements.h"

namespace shakedown::evidence {

struct MetricOptions {
  int warmup = 0;
  std::map<std::string, MetricRule> rules;
  std::string formats;            // YAML, added to data/formats
  bool keep_host_losses = false;  // none of them is thinned out
  // The job's checks, which tell the worse of two values where `better` does not, and which values deserve a doubt.
  std::map<std::string, Expectation> expect;
  std::optional<int64_t> steps;
  std::optional<std::vector<std::string>> dimensions;
  std::vector<std::string> unsteady_dimensions;
  bool follows_an_attempt = false;  // so its files may hold that attempt's trainings too
  // Not for a test that would pass without the generic reader: then nothing that it finds becomes a doubt.
  bool relies_on_guessed_loss = true;
  size_t most_host_losses = SIZE_MAX;  // with more points than this, the one host loss has no points
};

struct StepProgress {
  int64_t step_lines = 0;        // grows with each step that any host logs
  std::optional<int64_t> steps;  // how far the current training has got
  std::optional<double> loss;
  bool guessed = false;
};

// Making one, and finishing one that was fed nothing, is cheap. One thread at a time may use it.
class MetricCollector {
 public:
  explicit MetricCollector(const MetricOptions& options);
  MetricCollector(MetricCollector&&) noexcept;
  ~MetricCollector();

  // The next bytes of a host's log, cut anywhere. `file` is the name to cite.
  void feed(int host, const std::string& file, std::string_view bytes);
  StepProgress progress() const;
  // Reads the metric files, TensorBoard files and JUnit reports in a folder. Citations start with `cited_as`.
  // The selection's `include` is expected to match a file of one of the folders. Returns the files that it read,
  // and adds the dumps and profiles beside them to `programs`.
  std::vector<FoundFile> read_folder(const fs::path& folder, const std::string& cited_as, std::optional<int> host,
                                     const FileSelection& filter, const OwnFiles& own = {},
                                     std::vector<FoundFile>* programs = nullptr);
  // Reads logs and files of any kind, several at a time.
  void read_files(std::span<const FoundFile> files);
  // Call it once. There are `host_losses` only if the options asked for them.
  Measurements finish(std::vector<HostLoss>* host_losses = nullptr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Files, folders and "-", from any launcher. Throws only if a path does not exist or the options are wrong.
Measurements measure_paths(std::span<const std::string> paths, const MetricOptions& options = {},
                           std::vector<HostLoss>* host_losses = nullptr, const FileSelection& selection = {});
// The names of all that can be read, for a message when nothing could.
std::vector<std::string> formats_looked_for(const MetricOptions& options = {});

// Throws an InputError, with the place, unless this is a valid list for a suite's `formats`.
void check_formats(const yaml::Node& formats);
// What is wrong with the pattern of a suite's metric, if anything.
std::optional<std::string> pattern_problem(const std::string& pattern);

}  // namespace shakedown::evidence
