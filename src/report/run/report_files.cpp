// The reports as files in the run's folder.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/error.h"
#include "base/parallel.h"
#include "model/comparison/comparison.h"
#include "report/diff/views.h"
#include "report/run/reports.h"

namespace shakedown::report {
namespace {

using ReportWriter = void (*)(const RunRecord&, const Sink&);

void stream_report(const fs::path& path, const RunRecord& run, ReportWriter writer) {
  constexpr size_t kBlock = size_t{64} << 10;
  const std::string draft = fmt::format("{}.{}.tmp", path.native(), gettid());
  Fd file = open_file(draft, O_WRONLY | O_CREAT | O_TRUNC);
  try {
    std::string block;
    writer(run, [&](std::string_view text) {
      block += text;
      if (block.size() < kBlock) return;
      write_all(file.get(), block, path.native());
      block.clear();
    });
    write_all(file.get(), block, path.native());
    if (close(file.release()) != 0 || rename(draft.c_str(), path.c_str()) != 0)
      throw_errno("write", path.native(), errno);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void write_comparison_files(const JobRecord& job, const Comparison& comparison) {
  write_file(job.folder / "diff.html", comparison_html(comparison));
  write_file(job.folder / "diff.md", comparison_markdown(comparison));
}

void write_reports(const RunRecord& run) {
  const auto reports = std::to_array<std::pair<const char*, ReportWriter>>({
      {"report.json", [](const RunRecord& each, const Sink& sink) { write_run_json(each, sink); }},
      {"report.html", write_run_html},
      {"report.md", [](const RunRecord& each, const Sink& sink) { sink(run_markdown(each)); }},
      {"junit.xml", write_run_junit},
  });
  make_folders(run.folder);
  parallel_for(reports.size(), [&](size_t i) { stream_report(run.folder / reports[i].first, run, reports[i].second); });
}

}  // namespace shakedown::report
