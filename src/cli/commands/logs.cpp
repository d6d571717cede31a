#include "report/logs.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "cli/command.h"
#include "model/roles.h"
#include "store/store.h"

namespace shakedown::cli {
namespace {

struct LogsFlags {
  int64_t job = 0;
  std::optional<int> host;
  std::string role;
  std::optional<int> attempt;
  std::optional<std::string> fixture;
  bool follow = false;
  bool raw = false;
};

// With --role, --host counts within it.
report::HostRange hosts_to_show(const LogsFlags& flags, const JobRecord& job) {
  report::HostRange hosts{0, job.spec.where.total_hosts()};
  if (!flags.role.empty()) {
    const size_t role = role_named(job.spec, flags.role);
    hosts = {first_host(job.spec, role), job.spec.roles[role].total_hosts()};
  }
  if (flags.host && (*flags.host < 0 || *flags.host >= hosts.count)) {
    reject("{} has {}, numbered from 0", flags.role.empty() ? fmt::format("job {}", job.id) : "role " + flags.role,
           count_of(hosts.count, "host"));
  }
  return flags.host ? report::HostRange{hosts.first + *flags.host, 1} : hosts;
}

void check_logs_request(const LogsFlags& flags, const JobRecord& job, const Common& common) {
  const int hosts = hosts_to_show(flags, job).count;
  if (flags.attempt && (*flags.attempt < 1 || *flags.attempt > std::ssize(job.attempts))) {
    reject("job {} has had {}, numbered from 1", job.id, count_of(job.attempts.size(), "attempt"));
  }
  if (flags.fixture && std::ranges::count(job.spec.work.fixtures, *flags.fixture, &FixtureSpec::name) == 0)
    reject("job {} uses no fixture \"{}\"", job.id, printable_line(*flags.fixture));
  if (flags.fixture && (flags.host || !flags.role.empty()))
    reject("a fixture runs on none of the job's hosts; leave out --fixture, or --host and --role");
  if (flags.raw && (common.json || (hosts > 1 && !flags.fixture)))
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
  int attempt = flags.attempt.value_or(flags.fixture ? 1 : std::max(1, static_cast<int>(job.attempts.size())));
  const auto style = common.json ? report::LogStyle::json : flags.raw ? report::LogStyle::raw : report::LogStyle::text;
  report::LogPrinter printer(job, hosts_to_show(flags, job), style, print);
  if (flags.fixture || (!flags.host && flags.role.empty() && !flags.raw)) printer.add_fixtures(flags.fixture);
  while (true) {
    const bool ended = std::ssize(job.attempts) < attempt || job.attempts[attempt - 1].ended;
    printer.print_more(attempt, ended || !waits());
    if ((flags.follow || flags.fixture) && !flags.attempt && attempt < std::ssize(job.attempts)) {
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
      .option("--role", flags->role, "Only this role; --host then counts within it")
      .option("--attempt", flags->attempt, "This attempt (default: the last)")
      .option("--fixture", flags->fixture, "Only this fixture's scripts, over all attempts")
      .flag("-f,--follow", flags->follow, "Keep printing until the job ends")
      .flag("--raw", flags->raw, "The bytes as they are, control characters included")
      .action([flags](const Common& common) {
        show_logs(*flags, common);
        return Exit::fine;
      });
}

}  // namespace shakedown::cli
