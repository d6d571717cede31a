#include "report/logs.h"

#include <unistd.h>

#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "store/store.h"

namespace shakedown::cli {
namespace {

struct LogsFlags {
  int64_t job = 0;
  std::optional<int> host;
  std::optional<int> attempt;
  bool follow = false;
  bool raw = false;
};

void check_logs_request(const LogsFlags& flags, const JobRecord& job, const Common& common) {
  const int hosts = job.spec.where.total_hosts();
  if (flags.host && (*flags.host < 0 || *flags.host >= hosts))
    reject("job {} has {}, numbered from 0", job.id, count_of(hosts, "host"));
  if (flags.attempt && (*flags.attempt < 1 || *flags.attempt > std::ssize(job.attempts))) {
    reject("job {} has had {}, numbered from 1", job.id, count_of(job.attempts.size(), "attempt"));
  }
  if (flags.raw && (common.json || (!flags.host && hosts > 1)))
    reject("--raw gives one host's bytes: name it with --host, and leave out --json");
  if (!job.attempts.empty() && job.verdict && !fs::exists(job.folder)) {
    reject("the logs of job {} are gone, as after `shakedown gc`; `shakedown status --job {}` still has its evidence",
           job.id, job.id);
  }
}

// Follows the job from one attempt to the next, unless one was named.
void show_logs(const LogsFlags& flags, const Common& common) {
  const auto store = store::Store::open_existing(common.home());
  JobRecord job = store->load_job(flags.job);
  check_logs_request(flags, job, common);
  const auto waits = [&] { return flags.follow && !job.verdict && store->is_owned(job.run); };
  const auto pause = [&] {
    std::this_thread::sleep_for(Duration(100));
    job = store->load_job(flags.job);
  };
  while (job.attempts.empty() && waits()) pause();
  if (job.attempts.empty()) warn(fmt::format("job {0} has not started; see `shakedown status --job {0}`", job.id));
  int attempt = flags.attempt.value_or(std::max(1, static_cast<int>(job.attempts.size())));
  const auto style = common.json ? report::LogStyle::json : flags.raw ? report::LogStyle::raw : report::LogStyle::text;
  report::LogPrinter printer(job, flags.host, style, print);
  while (true) {
    const bool ended = std::ssize(job.attempts) < attempt || job.attempts[attempt - 1].ended;
    printer.print_more(attempt, ended || !waits());
    if (flags.follow && !flags.attempt && attempt < std::ssize(job.attempts)) {
      ++attempt;
    } else if (waits() && !(ended && flags.attempt)) {
      pause();
    } else {
      return printer.finish();
    }
  }
}

}  // namespace

void add_logs(Command& root) {
  const auto flags = std::make_shared<LogsFlags>();
  root.add("logs", "Print a job's logs", "shakedown logs 41 --host 1 -f")
      .option("JOB", flags->job, "The job's id")
      .required()
      .option("--host", flags->host, "Only this host")
      .option("--attempt", flags->attempt, "This attempt (default: the last)")
      .flag("-f,--follow", flags->follow, "Keep printing until the job ends")
      .flag("--raw", flags->raw, "The bytes as they are, control characters included")
      .action([flags](const Common& common) {
        show_logs(*flags, common);
        return Exit::fine;
      });
}

}  // namespace shakedown::cli
