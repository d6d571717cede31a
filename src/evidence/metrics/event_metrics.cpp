#include "evidence/metrics/event_metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "evidence/log/reader.h"
#include "evidence/metrics/aggregate.h"
#include "evidence/metrics/file_order.h"
#include "evidence/tensorboard/events.h"

namespace shakedown::evidence {
namespace {

// A scalar takes at least this much of a file.
constexpr size_t kLeastScalarBytes = 12;
// The recorder takes a tag's points many at a time.
constexpr size_t kPointsATag = 512;
constexpr size_t kMostHeldPoints = 100'000;

std::string evaluation_prefix(const FoundFile& file) {
  if (file.named) return "";
  const std::string folder = fs::path(file.name).parent_path().filename();
  std::string words = lower(folder);
  std::ranges::replace(words, '-', '_');
  const auto parts = split(words, '_');
  return words == "test" || means_evaluation(parts.front()) || means_evaluation(parts.back()) ? folder + "/" : "";
}

// Not by the file's own name, which is its machine's: a restart may land on another.
std::optional<int> rank_of_folder(const FoundFile& file) {
  return host_in_name(fs::path(file.name).parent_path().string() + "/");
}

// The name holds the time at which the file was made.
std::string age_of(const FoundFile* file) {
  const std::string leaf = file->path.filename();
  const size_t time = std::min(leaf.find("tfevents"), leaf.size());
  return fmt::format("{} {} {}", leaf.substr(time, 19), file->path.parent_path().string(), leaf);
}

class EventReader {
 public:
  EventReader(const EventFiles& group, size_t order, const FormatCatalogue& catalogue, RowRecorder& recorder)
      : group_(group), order_(order), catalogue_(catalogue), recorder_(recorder) {}

  void read(const FoundFile& file, Input& input, Doubts& doubts) {
    std::error_code unknown;
    const uintmax_t size = fs::file_size(file.path, unknown);
    if (!unknown) recorder_.allow_points(size / kLeastScalarBytes);
    file_ = &file;
    file_id_ = recorder_.add_file(file.name);
    process_ = nullptr;
    tags_.clear();
    EventDecoder decoder([this](const Scalar& scalar) { add(scalar); });
    for (auto bytes = input.next(); !bytes.empty(); bytes = input.next()) decoder.feed(bytes);
    // A writer that had nothing to write may not even have flushed the file's first record.
    for (const std::string& problem : decoder.finish())
      doubts.push_back(doubt_at(DoubtKind::unread_file, file.name, 0, problem, {.anything = size > 0}));
    if (!input.problem().empty()) doubts.push_back(doubt_of_input(file, input));
    flush();
  }

 private:
  struct Tag {
    bool resolved = false;
    std::optional<MetricId> metric;
    WriterId writer = 0;
    double scale = 1;
    Reach reach = Reach::guessed;
    std::vector<Point> points;  // that the recorder has yet to get
  };
  // A run of files that one process and its successors wrote.
  struct Process {
    fs::path folder;
    std::optional<int> host;
    int64_t first_step = 0;
    double last_time = 0;
    std::map<std::string, Tag, std::less<>> tags;
  };

  // A file that starts over while another in its folder is still being written is a peer's. Any other follows on.
  Process& process_for(const Scalar& first) {
    const fs::path folder = file_->path.parent_path();
    const auto is_peer = [&](const Process& other) {
      return other.folder == folder && first.step <= other.first_step && first.wall_time < other.last_time;
    };
    auto process = std::ranges::find_if(
        processes_, [&](const Process& other) { return other.host == file_->host && !is_peer(other); });
    if (process == processes_.end()) process = std::ranges::find_if_not(processes_, is_peer);
    if (process == processes_.end()) return processes_.emplace_back(Process{folder, file_->host, first.step});
    process->folder = folder;
    return *process;
  }

  Tag resolve(std::string_view tag) {
    const std::string name = group_.tag_prefix + std::string(tag);
    Tag resolved{.resolved = true};
    WriterInfo info{
        .source = RowSource::tensorboard, .host = file_->host, .order = order_, .rank = rank_of_folder(*file_)};
    for (const LogFormat& format : catalogue_.formats) {
      const auto field = std::ranges::find(format.tags, name, &FormatField::label);
      if (field == format.tags.end()) continue;
      resolved = {true, field->metric, 0, field->scale * std::pow(10.0, field->shift), Reach::known};
      info.first_step = format.first_step;
    }
    if (!resolved.metric) resolved.metric = recorder_.metric_id(name);
    if (is_per_step(name)) resolved.reach = Reach::known;
    // Megatron writes each of its values a second time, with samples or tokens for steps.
    if (!group_.tag_prefix.empty() || contains(name, " vs ")) resolved.reach = Reach::none;
    if (resolved.metric) resolved.writer = recorder_.add_writer(std::move(info));
    return resolved;
  }

  void add(const Scalar& scalar) {
    if (process_ == nullptr) process_ = &process_for(scalar);
    process_->last_time = scalar.wall_time;
    if (scalar.tag_number >= tags_.size()) tags_.resize(scalar.tag_number + 1);
    Tag& tag = tags_[scalar.tag_number];
    if (!tag.resolved) {
      Tag& known = process_->tags[std::string(scalar.tag)];
      tag = known = known.resolved ? known : resolve(scalar.tag);
    }
    if (!tag.metric || scalar.step < 0 || scalar.step > int64_t{1} << 53) return;
    tag.points.emplace_back(scalar.step, scalar.value * tag.scale);
    if (++held_points_ >= std::min(kPointsATag * tags_.size(), kMostHeldPoints)) flush();
  }

  void flush() {
    for (Tag& tag : tags_) {
      if (!tag.metric || tag.points.empty()) continue;
      recorder_.add_points({.writer = tag.writer, .file = file_id_, .reach = tag.reach}, *tag.metric, tag.points);
      tag.points.clear();
    }
    held_points_ = 0;
  }

  const EventFiles& group_;
  size_t order_;
  const FormatCatalogue& catalogue_;
  RowRecorder& recorder_;
  std::deque<Process> processes_;
  const FoundFile* file_ = nullptr;
  uint32_t file_id_ = 0;
  Process* process_ = nullptr;
  std::vector<Tag> tags_;  // by their numbers in the current file
  size_t held_points_ = 0;
};

}  // namespace

std::vector<EventFiles> group_event_files(const std::vector<const FoundFile*>& files) {
  std::map<std::pair<std::optional<int>, std::string>, std::vector<const FoundFile*>> by_writer;
  for (const FoundFile* file : files) {
    by_writer[{rank_of_folder(*file), evaluation_prefix(*file)}].push_back(file);
  }
  std::vector<EventFiles> groups;
  for (auto& [key, members] : by_writer) {
    std::ranges::sort(members, natural_less, age_of);
    groups.push_back({std::move(members), key.second});
  }
  return groups;
}

Doubts read_event_files(const EventFiles& group, Input* opened, size_t order, const FormatCatalogue& catalogue,
                        RowRecorder& recorder) {
  Doubts doubts;
  EventReader reader(group, order, catalogue, recorder);
  for (const FoundFile* file : group.files) {
    std::optional<Input> input;
    reader.read(*file, opened != nullptr ? *opened : input.emplace(file->path, file->start), doubts);
  }
  return doubts;
}

}  // namespace shakedown::evidence
