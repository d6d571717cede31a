// All that is kept of a job's rows: each writer's course, and each training's points and reach.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>

#include "evidence/metrics/line_order.h"
#include "evidence/metrics/metric_table.h"
#include "evidence/metrics/rows.h"
#include "evidence/metrics/writer.h"

namespace shakedown::evidence {

struct TrainingTrack;

struct Writer {
  WriterInfo info;
  StepCursor cursor;
  TrainingTrack* training = nullptr;  // the current one, once it has a row of this writer
  PaceSample paces;                   // in the current training
  Reach reach = Reach::none;
  bool counted = false;
  bool only_counts = true;           // no row has had a step of its own, and it has not restarted
  std::optional<int64_t> opened_at;  // the step of its first row
  RowMark last_row;
  std::map<uint32_t, std::vector<Sample>> losses;  // by training, with MetricOptions::keep_host_losses
  std::map<MetricId, ValueCounter> counters;       // in the current training, while it only counts

  int64_t steps_done() const {
    return cursor.last() + 1 - (counted ? 0 : std::min(info.first_step, cursor.first().value_or(0)));
  }
};

struct MetricTrack {
  Series series;  // where a writer only counts, its samples have the numbers of their values for steps
  ValuePlaces places;
  std::optional<Sample> newest;
  RowMark newest_row;
  std::optional<Sample> outdone;  // the best value that lost to `newest`, if it is of that step
  std::optional<double> summary;
  RowMark summary_row;
};

// A host, the rank in a file's name, and a line's prefix.
using ProcessKey = std::tuple<std::optional<int>, std::optional<int>, std::string>;

struct HostReach {
  int64_t first = 0;
  int64_t steps = 0;
  int64_t interval = 0;
  RowMark last_row;
};

struct TrainingTrack {
  std::vector<std::unique_ptr<MetricTrack>> metrics;  // by MetricId
  std::optional<int64_t> first_step;
  Reach reach = Reach::none;
  int64_t steps = 0;
  int64_t interval = 0;  // between the steps that are logged
  RowMark last_row;
  std::map<ProcessKey, HostReach> hosts;
  std::map<ProcessKey, HostReach> counting_hosts;  // by their lines, which have no step

  // A training, and each host in it, got as far as any of its writers did. `last` is the writer's last row, settled.
  void take_reach_of(const Writer& writer, RowMark last);
  // Once it has the reach of all its writers.
  void hold_to_shortest_host();

  struct Shortfall {
    const ProcessKey* process;
    const HostReach* reach;
    int64_t peer_steps;
    bool is_plain;  // more than one line is missing
  };
  // The processes that stopped while one that had logged beside them went on. One that took over after a restart is no
  // such peer.
  std::vector<Shortfall> shortfalls() const;
};

// Of the rows that show one thing, that with the lowest key.
struct EarliestRow {
  std::tuple<int64_t, int64_t, int64_t, int64_t> key;
  std::optional<int> host;
  RowMark row;
};

struct Tracks {
  MetricTable metrics;
  std::vector<std::string> files;
  std::deque<Writer> writers;
  std::array<std::deque<TrainingTrack>, 3> trainings;  // by RowSource
  std::optional<EarliestRow> first_step;
  std::optional<EarliestRow> non_finite;
  bool files_differ = false;  // so some trainings are in the order of their files' names, not of time
  bool too_many_trainings = false;
  bool too_many_losses = false;  // for MetricOptions::most_host_losses

  Citation cite(const RowMark& mark) const;
};

}  // namespace shakedown::evidence
