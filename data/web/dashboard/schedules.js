// The schedules: when each is next due, what became of its last turns, and what is wrong with the suite.

/** @type {Record<string, string>} */
const WHY_NOT_RUN = {
  missed: "the server was down",
  overlap: "its last run was still going",
  error: "no run could be made",
};
const MOST_FIRINGS = 14;

/**
 * @param {string} tone
 * @param {string} title
 * @param {...Child} children
 */
function notice(tone, title, ...children) {
  return el("div", { class: `notice ${tone}`, role: "status" }, el("strong", "", title), " ", children);
}

/** @param {Api<"Schedule">} schedule */
function firingsOldestFirst({ firings }) {
  return [...firings].sort((left, right) => left.due.localeCompare(right.due));
}

/** @param {Api<"Schedule">} schedule */
function missedNotice(schedule) {
  // A run that makes up for missed times follows them at once, so they are news for a day even if it has run since.
  const firings = firingsOldestFirst(schedule);
  const lost = firings.filter(
    (firing) => firing.outcome !== "ran" && (firing === firings.at(-1) || hoursSince(firing.due) < OLD_AFTER_HOURS),
  );
  const last = lost.at(-1);
  if (!last) return false;
  const times = lost.reduce((sum, firing) => sum + firing.times, 0);
  return notice(
    "warning",
    `○ ${times === 1 ? "A scheduled run was" : `${times} scheduled runs were`} missed.`,
    [el("code", "", schedule.name), " was due ", relativeTime(last.due), `, but ${WHY_NOT_RUN[last.outcome]}.`],
    last.outcome === "error" && el("pre", "", last.detail),
  );
}

/** @param {Api<"Schedules">} served */
function scheduleNotices({ suite, schedules }) {
  const problem = suite?.problem;
  const inForce = suite?.loaded
    ? `The last good one${suite.commit ? `, ${suite.commit.slice(0, 10)},` : ""} stays in force.`
    : "Nothing is scheduled.";
  return [
    problem &&
      notice(
        "bad",
        suite.branch && !problem.commit
          ? `✗ The branch ${suite.branch} cannot be read.`
          : `✗ The suite${problem.commit ? ` at ${problem.commit.slice(0, 10)}` : ""} does not load.`,
        inForce,
        el("pre", "", problem.message),
      ),
    schedules.map(missedNotice),
  ];
}

/** @param {Api<"Schedule">} schedule */
function firingTicks(schedule) {
  const ticks = firingsOldestFirst(schedule)
    .slice(-MOST_FIRINGS)
    .map(({ due, outcome, run, state }) => {
      const what = outcome === "ran" ? `run ${run}, ${state}` : `missed, since ${WHY_NOT_RUN[outcome]}`;
      const href = run ? pageLink(`runs/${run}`) : undefined;
      return tick({ state: state ?? "missed", text: `${momentText(due)}: ${what}`, href }, true);
    });
  return ticks.length > 0 ? el("span", "ticks", ticks) : muted("none yet");
}

/** @param {Api<"Schedule">[]} schedules */
function scheduleTable(schedules) {
  /** @param {Api<"Schedule">} schedule */
  const runNow = ({ name, jobs }) =>
    actionButton("Run now", {
      title: `Run ${countOf(jobs, "job")} now`,
      text: el("code", "", name),
      act: () => startRun("schedules/run", { name }),
    });
  return table(schedules, [
    { head: "Schedule", cell: ({ cron, timezone }) => [el("code", "", cron), " ", muted(timezone)] },
    {
      head: "Tests",
      cell: ({ tests }) =>
        tests.length > 6 ? `${tests.slice(0, 5).join(", ")} and ${tests.length - 5} more` : tests.join(", "),
    },
    { head: "Last turns", cell: firingTicks },
    { head: "Next", cell: ({ next }) => (next ? relativeTime(next) : "never") },
    { head: "", cell: runNow },
  ]);
}
