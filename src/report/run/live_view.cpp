// Progress while a run goes on.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <utility>

#include "base/escape.h"
#include "base/text.h"
#include "report/run/reports.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

using Phase = JobProgress::Phase;

// In a larger run, a line for each start (or on a terminal, for each pass) would bury the failures.
constexpr size_t kMostJobsToNarrate = 200;
constexpr size_t kMostActiveLines = 20;
constexpr Duration kRedrawDelay{100};
constexpr Duration kClockTick{500};
constexpr Duration kHeartbeat{60'000};

struct ActiveJob {
  std::string name;
  std::optional<int64_t> promised_steps;
  JobProgress progress;
  std::string waits_for;
};

std::string progress_bar(double share, size_t width) {
  const auto filled = static_cast<size_t>(std::clamp(share, 0.0, 1.0) * static_cast<double>(width));
  std::string bar;
  for (size_t i = 0; i < width; ++i) bar += i < filled ? "█" : "░";
  return bar;
}

std::string activity_text(const ActiveJob& job, Time now, bool with_bar) {
  constexpr std::array kPhases = {"preparing", "queued", "running", "collecting"};
  const JobProgress& progress = job.progress;
  std::string text = fmt::format("{} {}", kPhases[static_cast<size_t>(progress.phase)],
                                 format_duration(std::max(now - progress.since, Duration{})));
  if (progress.attempt > 1) text += fmt::format("  attempt {}", progress.attempt);
  if (!job.waits_for.empty()) text += "  " + job.waits_for;
  if (progress.steps && job.promised_steps.value_or(0) > 0) {
    const double share = static_cast<double>(*progress.steps) / static_cast<double>(*job.promised_steps);
    text += fmt::format("  {}step {}/{}", with_bar ? progress_bar(share, 10) + " " : "", *progress.steps,
                        *job.promised_steps);
  } else if (progress.steps) {
    text += fmt::format("  step {}", *progress.steps);
  }
  return progress.loss ? text + "  loss " + format_number(*progress.loss) : text;
}

class LiveView final : public RunListener {
 public:
  LiveView(Loop& loop, size_t jobs, int fd)
      : loop_(loop), jobs_(jobs), fd_(fd), terminal_(Terminal::of(fd)), started_(loop.now()) {
    draw_after(idle_delay());
  }
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;
  ~LiveView() override {
    put(eraser_);
    put(lines_);
  }

  void on_note(const std::string& text) override {
    lines_ += printable(text) + "\n";
    draw();
  }

  void on_progress(const JobRecord& job, const JobProgress& progress) override {
    const auto [place, added] = active_.try_emplace(job.id);
    ActiveJob& active = place->second;
    if (added) active = {printable_line(job.spec.name), job.spec.checks.steps, {}};
    const bool starts = progress.phase == Phase::running && active.progress.phase < Phase::running;
    active.progress = progress;
    const std::string before = std::exchange(active.waits_for, printable_line(job.reason));
    // A log needs no line for each place that a job moves up.
    const bool is_news = !job.reason.empty() && without_particulars(before) != without_particulars(active.waits_for);
    if (is_news && !terminal_.interactive && jobs_ <= kMostJobsToNarrate) {
      add_line(fmt::format("{} waiting {}: {}", counter(), active.name, active.waits_for));
    }
    if (starts && !terminal_.interactive && jobs_ <= kMostJobsToNarrate) {
      add_line(fmt::format("{} started {} (job {})", counter(), active.name, job.id));
    }
    if (terminal_.interactive) draw_soon();
  }

  void on_retry(const JobRecord& job) override {
    active_.erase(job.id);
    std::string line =
        fmt::format("{} {} {}", counter(), terminal_.paint(Ink::yellow, "retrying"), printable_line(job.spec.name));
    if (!job.attempts.empty() && job.attempts.back().failure) {
      line +=
          fmt::format(" after attempt {}: {}", job.attempts.back().number, failure_text(*job.attempts.back().failure));
    }
    add_line(line);
  }

  void on_finished(const JobRecord& job) override {
    active_.erase(job.id);
    const JobState state = state_of(job);
    finished_.add(state);
    draw_soon();
    if (terminal_.interactive && state == JobState::passed && job.doubts.empty() && jobs_ > kMostJobsToNarrate) return;
    std::string line = fmt::format("{} {} {}", counter(), paint_state(terminal_, state, name_of(state)),
                                   printable_line(job.spec.name));
    if (!job.attempts.empty()) line += " in " + format_duration(job.ran);
    if (job.failure || !job.reason.empty()) {
      line += ": " + (job.failure ? failure_text(*job.failure) : printable_line(job.reason));
    } else if (state == JobState::undecided && !job.diff->reason.empty()) {
      line += ": " + printable_line(job.diff->reason);
    } else if (!job.doubts.empty()) {
      line += ", with " + count_of(job.doubts.size(), "doubt");
    }
    add_line(line);
  }

 private:
  Duration idle_delay() const { return terminal_.interactive ? kClockTick : kHeartbeat; }

  std::string counter() const {
    return fmt::format("[{:>{}}/{}]", finished_.total(), std::to_string(jobs_).size(), jobs_);
  }

  void add_line(const std::string& line) {
    lines_.append(line).push_back('\n');
    draw_soon();
  }

  // Events only ask for a redraw, so that thousands of them a second cost ten writes.
  void draw_soon() {
    if (!std::exchange(draw_is_due_, true)) draw_after(kRedrawDelay);
  }

  void draw_after(Duration delay) {
    timer_ = loop_.after(delay, [this] { draw(); });
  }

  void draw() {
    std::string text = eraser_ + std::exchange(lines_, {});
    if (terminal_.interactive) {
      terminal_ = Terminal::of(fd_);
      const std::string block = status_block();
      // With wrapping off, a line of wide characters cannot take two rows and spoil the count.
      text += "\x1b[?7l" + block + "\x1b[?7h";
      eraser_ = fmt::format("\r\x1b[{}A\x1b[J", std::ranges::count(block, '\n'));
    } else if (text.empty()) {
      text = heartbeat();
    }
    put(text);
    draw_is_due_ = false;
    draw_after(idle_delay());
  }

  // Running jobs first.
  std::vector<const ActiveJob*> first_active(size_t most) const {
    std::vector<const ActiveJob*> jobs;
    for (const bool running : {true, false}) {
      for (auto each = active_.begin(); each != active_.end() && jobs.size() < most; ++each) {
        if ((each->second.progress.phase >= Phase::running) == running) jobs.push_back(&each->second);
      }
    }
    return jobs;
  }

  // Tells whoever follows a CI log that a quiet run is alive.
  std::string heartbeat() const {
    std::string text;
    for (const ActiveJob* job : first_active(kMostActiveLines / 4)) {
      text += fmt::format("{} {}  {}\n", counter(), job->name, activity_text(*job, loop_.now(), false));
    }
    return text;
  }

  std::string status_block() const {
    const size_t width = std::max<size_t>(terminal_.columns, 2) - 1;
    // Three rows are kept for the line on the jobs that do not fit, the total and the cursor.
    const auto jobs = first_active(std::min(kMostActiveLines, std::max<size_t>(terminal_.rows, 3) - 3));
    size_t name_width = 0;
    for (const ActiveJob* job : jobs) name_width = std::max(name_width, display_width(job->name));
    name_width = std::max<size_t>(1, std::min(name_width, width * 3 / 5));
    std::string block;
    for (const ActiveJob* job : jobs) {
      const std::string line = fmt::format("  {:<{}}  {}", printable_line(job->name, name_width), name_width,
                                           activity_text(*job, loop_.now(), width >= name_width + 50));
      const std::string cut = printable_line(line, width);
      block += (job->progress.phase == Phase::running ? cut : terminal_.paint(Ink::dim, cut)) + "\n";
    }
    if (active_.size() > jobs.size() && !jobs.empty()) {
      block += printable_line(fmt::format("  … and {} more", active_.size() - jobs.size()), width) + "\n";
    }
    return block + total_line(width) + "\n";
  }

  std::string total_line(size_t width) const {
    const size_t done = finished_.total();
    const double share = static_cast<double>(done) / static_cast<double>(std::max<size_t>(jobs_, 1));
    const std::string start = fmt::format("{} {}/{} jobs  {}", progress_bar(share, std::min<size_t>(30, width / 4)),
                                          done, jobs_, format_duration(loop_.now() - started_));
    const std::string whole = done > 0 ? start + "  " + finished_.text(terminal_) : start;
    return display_width(whole) <= width ? whole : printable_line(whole, width);
  }

  // A closed or full standard error must not end the run.
  void put(std::string_view text) const noexcept {
    while (!text.empty()) {
      const ssize_t written = write(fd_, text.data(), text.size());
      if (written < 0 && errno == EINTR) continue;
      if (written <= 0) return;
      text.remove_prefix(static_cast<size_t>(written));
    }
  }

  Loop& loop_;
  size_t jobs_;
  int fd_;
  Terminal terminal_;
  Time started_;
  Tally finished_;
  std::map<JobId, ActiveJob> active_;
  std::string lines_;   // not yet written
  std::string eraser_;  // removes the status block that is on the screen
  bool draw_is_due_ = false;
  Pending timer_;
};

}  // namespace

std::unique_ptr<RunListener> make_live_view(Loop& loop, size_t jobs, int fd) {
  return std::make_unique<LiveView>(loop, jobs, fd);
}

}  // namespace shakedown::report
