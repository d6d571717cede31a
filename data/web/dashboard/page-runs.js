// The list of runs, and one run with its jobs.

/**
 * @param {Api<"RunSummary">} run
 * @returns {Child}
 */
function originOf(run) {
  if (run.compile_only) return [el("strong", "", "compile only"), ", ", originOf({ ...run, compile_only: false })];
  if (run.rerun_of) return ["rerun of ", runLink(run.rerun_of)];
  const by = run.started_by ? `${run.started_by}, ` : "";
  if (run.pull_request) return `${by}pull request #${run.pull_request}`;
  if (run.schedule) return ["schedule ", el("code", "", run.schedule)];
  if (run.origin === "latest") return run.commit ? "by hand, on latest main" : "by hand, with the current suite";
  return run.origin === "bisect" ? "bisection" : by + (run.origin ?? "command line");
}

/** @param {Api<"RunSummary">} run */
function commitOf({ commit, branch, dirty }) {
  return commit && [el("code", "", commit.slice(0, 10)), branch && ` on ${branch}`, dirty && ", edited"];
}

/** @param {Api<"RunSummary">} run */
function lengthOf({ started, ended }) {
  return ended && durationText((Date.parse(ended) - Date.parse(started)) / 1000);
}

/** @param {Api<"RunSummary">[]} runs */
function runTable(runs) {
  return table(runs, [
    { head: "Run", cell: ({ run }) => el("a", { href: pageLink(`runs/${run}`), "data-stop": "" }, `run ${run}`) },
    { head: "Outcome", cell: runBadge },
    {
      head: "Jobs",
      cell: ({ jobs }) =>
        statesIn(jobs)
          .map((state) => `${jobs[state]} ${state}`)
          .join(", "),
    },
    { head: "Started by", cell: originOf },
    { head: "Commit", cell: commitOf },
    { head: "Started", cell: ({ started }) => relativeTime(started), numeric: true },
    { head: "Took", cell: lengthOf, numeric: true },
  ]);
}

/** @type {Page<Api<"Runs">>} */
const runsPage = {
  section: "runs",
  load: ({ query }) => getView("runs", { before: query.get("before") }),
  title: () => "Runs",
  refreshSeconds: ({ runs }) => (runs.some((run) => run.state === "running") ? 3 : 20),
  draw: ({ runs, next }, { query }) => [
    heading("Runs", ["Newest first, of every branch"]),
    runs.length > 0 ? card(runTable(runs)) : el("p", "empty", "No run yet."),
    el(
      "p",
      "",
      separated([
        query.has("before") && link(pageLink("runs"), "Newest"),
        next ? link(samePage({ before: next }), "Older") : null,
      ]),
    ),
  ],
};

/** @param {Api<"JobSummary">[]} jobs */
function jobTable(jobs) {
  /** @param {Api<"JobSummary">} job */
  const ended = (job) => job.state !== "unfinished" && job.run_seconds > 0;
  return table(jobs, [
    { head: "Job", cell: (job) => [job.label && muted(`${job.label} · `), jobLink(job.id, jobName(job.name))] },
    {
      head: "State",
      cell: (job) => [
        stateBadge(stateOfJob(job)),
        " ",
        job.failure ? causeText(job.failure) : doubtsText(job.doubt_count),
        (job.state === "unfinished" || job.state === "cancelled") && job.reason && muted(job.reason),
        job.outdated && muted(" does not count"),
      ],
    },
    { head: "Target", cell: (job) => targetLink(job.target) },
    { head: "Owner", cell: (job) => job.owner },
    { head: "Queued", cell: (job) => ended(job) && durationText(job.queue_seconds), numeric: true },
    { head: "Ran", cell: (job) => ended(job) && durationText(job.run_seconds), numeric: true },
  ]);
}

const PUBLICATION_TONES = {
  waiting: "neutral",
  published: "good",
  held: "warning",
  overtaken: "neutral",
  failed: "bad",
};

/** @type {Page<Api<"Run">>} */
const runPage = {
  section: "runs",
  load: ({ id }) => getView(`runs/${encodeURIComponent(id)}`),
  title: ({ summary }) => `Run ${summary.run}`,
  refreshSeconds: ({ summary }) => (summary.state === "finished" ? 0 : 2),
  draw({ summary: run, vars, jobs, side_jobs: sideJobs, behind, bisections, publications }) {
    const items = jobs.map((job) => ({ job, state: stateOfJob(job) }));
    items.sort((left, right) => urgencyOf(left.state) - urgencyOf(right.state));
    const about = [
      originOf(run),
      run.commit && [run.branch && `${run.branch} at `, testedCommit({ ...run, behind })],
      ["started ", relativeTime(run.started)],
      run.ended && `took ${lengthOf(run)}`,
      reportLink(run.run),
      ...Object.entries(vars).map(([name, value]) => el("code", "", `${name}=${value}`)),
    ];
    // A pull request runs again only through its gate.
    const reruns = jobs.length > 0 &&
      !run.pull_request &&
      run.origin !== "upload" && [
        jobs.some((job) => job.trouble) && rerunRunButton(run.run, false),
        rerunRunButton(run.run, true),
      ];
    const troubled = jobs.filter((job) => job.trouble);
    const latest =
      troubled.length > 0 ? latestButton(troubled, "what did not pass") : behind ? latestButton(jobs, "all") : false;
    const buttons = run.state === "finished" ? [reruns, !run.compile_only && latest] : cancelButton("run", run.run);
    const tried = new Set(bisections.flatMap(({ answer }) => answer.log.map((trial) => trial.job)));
    const others = sideJobs.filter(({ id }) => !tried.has(id));
    return [
      run.state === "cut-off" &&
        notice("warning", "○ Its process is gone.", el("code", "", "shakedown run --resume"), " finishes it."),
      heading([`Run ${run.run} `, runBadge(run)], about, buttons),
      publications.map(({ state, text }) => notice(PUBLICATION_TONES[state], `Tags: ${state}.`, text)),
      run.bisected && bisections.length === 0 && el("p", "", "It looks for what broke ", jobLink(run.bisected), "."),
      bisections.map((bisection, index) => bisectionCard(bisection, index === 0)),
      items.length > 0 && [
        tallyBar(countStates(items)),
        filtered(items, (shown) => [
          troubleSections(shown),
          section("Jobs", card(jobTable(shown.map(({ job }) => job)))),
        ]),
      ],
      others.length > 0 &&
        section(jobs.length > 0 ? "Side jobs" : tried.size > 0 ? "Other trials" : "Trials", card(jobTable(others))),
    ];
  },
};
