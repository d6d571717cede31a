#include "evidence/clues/collector.h"

#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "base/text.h"
#include "evidence/clues/log_scan.h"
#include "evidence/clues/traceback_scan.h"
#include "evidence/log/input.h"

namespace shakedown::evidence {
namespace {

class JobLogScan {
 public:
  JobLogScan(const Catalogue& catalogue, int host, const std::string& file)
      : clues_(catalogue, host, file), tracebacks_(file) {}

  void feed(std::string_view bytes) {
    clues_.scanner().feed(bytes);
    tracebacks_.feed(bytes);
  }

  LogClues finish() {
    clues_.scanner().finish();
    LogClues log = std::move(clues_.finish().front().log);
    log.exceptions = tracebacks_.finish();
    return log;
  }

 private:
  ClueScan clues_;
  TracebackScan tracebacks_;
};

// Records have readers of their own, and quote what a test or a model said.
bool may_be_a_log(const FoundFile& file) {
  constexpr std::array kRecords = {".json", ".ndjson", ".xml", ".csv", ".tsv", "tfevents"};
  const std::string leaf = file.path.filename();
  return std::ranges::none_of(kRecords, [&](const char* word) { return contains(leaf, word); });
}

}  // namespace

struct ClueCollector::State {
  std::string signatures;
  std::shared_ptr<const Catalogue> catalogue;
  std::map<std::pair<int, std::string>, JobLogScan> scans;

  const Catalogue& loaded_catalogue() {
    if (catalogue) return *catalogue;
    std::vector<yaml::Node> additions;
    if (!signatures.empty()) additions.push_back(yaml::parse(signatures, "signatures"));
    return *(catalogue = Catalogue::load(additions));
  }
};

ClueCollector::ClueCollector(const std::string& signatures) : state_(std::make_unique<State>()) {
  state_->signatures = signatures;
}
ClueCollector::ClueCollector(ClueCollector&&) noexcept = default;
ClueCollector::~ClueCollector() = default;

void ClueCollector::feed(int host, const std::string& file, std::string_view bytes) {
  if (bytes.empty()) return;
  const auto [scan, added] = state_->scans.try_emplace({host, file}, state_->loaded_catalogue(), host, file);
  scan->second.feed(bytes);
}

std::shared_ptr<const Clues> ClueCollector::finish() {
  auto clues = std::make_shared<Clues>(Clues{.catalogue = state_->catalogue});
  for (auto& [key, scan] : state_->scans) clues->logs.push_back(scan.finish());
  state_->scans.clear();
  return clues;
}

Clues ClueCollector::read_files(std::span<const FoundFile> files) {
  if (std::ranges::none_of(files, may_be_a_log)) return {};
  const Catalogue& catalogue = state_->loaded_catalogue();
  Clues clues{state_->catalogue, std::vector<LogClues>(files.size())};
  parallel_for(files.size(), [&](size_t index) {
    const FoundFile& file = files[index];
    if (!may_be_a_log(file)) return;
    Input input(file.path, file.start);
    if (looks_binary(input.head()) && !is_named_as_evidence(file.name)) return;
    JobLogScan scan(catalogue, file.host.value_or(LogClues::kNoHost), file.name);
    scan.feed(std::string(file.lines_before, '\n'));
    for (auto bytes = input.next(); !bytes.empty(); bytes = input.next()) scan.feed(bytes);
    clues.logs[index] = scan.finish();
  });
  return clues;
}

void check_signatures(std::span<const yaml::Node> additions) {
  if (!additions.empty()) Catalogue::load(additions);
}

}  // namespace shakedown::evidence
