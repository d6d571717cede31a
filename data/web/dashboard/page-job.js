// One job: its verdict with the evidence, what changed, and its logs, metrics, test cases and files.

/** @param {Api<"Change">[]} changes */
function changeTable(changes) {
  const value = (/** @type {string | null} */ text) => (text === null ? muted("none") : el("code", "", text || '""'));
  return table(
    changes,
    [
      { head: "What", cell: ({ kind, name }) => [muted(kind), name !== kind && [" ", el("strong", "", name)]] },
      { head: "Before", cell: ({ before }) => value(before) },
      { head: "After", cell: ({ after }) => value(after) },
    ],
    12,
  );
}

/**
 * Shows what stands between backquotes as code.
 * @param {string} text
 */
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", "", part) : part));
}

/** @param {Api<"Job">} job */
function verdictCard(job) {
  const { failure, since, quarantine } = job;
  const warnings = job.warnings.slice(job.doubts.length);
  const answers = job.bisections.map(({ summary }) => summary);
  const notes = [
    ...job.history.filter((note) => !answers.includes(note)),
    ...warnings.map((warning) => `warning: ${warning}`),
  ];
  const details = facts([
    [
      "Since",
      since?.job &&
        since.job !== job.id && [jobLink(since.job, relativeTime(since.time)), muted(` · ${dayText(since.time)}`)],
    ],
    ["Quarantine", quarantine && `${job.quarantined ? "until" : "ended on"} ${quarantine.until}: ${quarantine.reason}`],
    ...(job.diff ? comparisonFacts(job.diff) : []),
    ["Notes", notes.map((note) => el("div", "reason", prose(note)))],
  ]);
  if (!failure && !job.reason && !details.hasChildNodes()) return false;
  return el(
    "section",
    { class: `card ${lookOf(job.state).tone.split(" ")[0]}`, "aria-label": "Evidence" },
    failure && [
      el("h3", "", causeText(failure), muted(` blame: ${failure.blame}`)),
      el("p", "reason", prose(failure.hint)),
      evidenceLines(job, failure.evidence),
    ],
    job.verdict === "regressed" &&
      el("h3", "", job.reason ? "Worse than its history allows" : "It differs from its old side"),
    job.reason && el("p", "reason", job.reason),
    details,
  );
}

/** @param {Api<"Job">} job */
function changedCard({ id, changed, last_good: good }) {
  const title = [
    "What changed since its last good run",
    good?.job && muted(" · ", jobLink(good.job), " · ", diffLink(good.job, id, "full diff")),
  ];
  return (
    changed.length > 0 &&
    el("section", { class: "card", "aria-label": "What changed" }, el("h3", "", title), changeTable(changed))
  );
}

/** @param {Api<"Job">} job */
function newLinesCard(job) {
  const { new_lines: lines, failure } = job;
  const shown = lines.filter(({ file, line }) => !failure?.evidence.some((it) => it.file === file && it.line === line));
  const title = [
    "New lines",
    muted(" · that its last good run or its other hosts do not print, likeliest cause first"),
  ];
  return (
    shown.length > 0 &&
    el(
      "section",
      { class: "card", "aria-label": "New lines" },
      el("h3", "", title),
      evidenceLines(job, shown.slice(0, 8)),
    )
  );
}

/** @param {Api<"Job">} job */
function jobButtons(job) {
  if (!job.verdict) return cancelButton("job", job.id);
  const good = job.last_good?.job;
  return [
    !job.label && rerunJobButton(job.id),
    !job.label && !job.compile_only && latestButton([job]),
    !job.label && good && isBroken(job.verdict) && bisectButton(good, job.id),
    job.verdict === "regressed" && job.state !== "accepted" && job.purpose === "main" && acceptButton(job.id),
    job.diff?.to_approve && !job.diff.approval && approveButton(job.id),
  ];
}

/** @param {Api<"Job">} job */
function jobHistory({ id, recent, series }) {
  const ids = recent.flatMap(({ job }) => job ?? []);
  const [earlier, later] = [ids.filter((other) => other < id).at(-1), ids.find((other) => other > id)];
  const step = (/** @type {number | undefined} */ job, /** @type {string} */ rel, /** @type {string} */ text) =>
    job ? el("a", { href: pageLink(`jobs/${job}`, { tab: currentRoute().query.get("tab") }), rel }, text) : null;
  const links = [
    step(earlier, "prev", "earlier"),
    step(later, "next", "later"),
    link(pageLink("history", { job: series }), "metric history"),
  ];
  return (
    recent.length > 0 &&
    el(
      "div",
      "buttons job-history",
      muted("On the main branch"),
      historyTicks(recent, id),
      el("span", "", separated(links)),
    )
  );
}

/**
 * What keeps a pass from being a plain one.
 * @param {Api<"Job">} job
 */
function qualifiers({ doubts, diff, compile_only: compiled }) {
  return [
    compiled && stateBadge("skipped", "compiled only"),
    diff?.approval && stateBadge("accepted", "approved"),
    doubts.length > 0 && stateBadge("undecided", doubtsText(doubts.length) || ""),
  ];
}

/** @type {Page<Api<"Job">>} */
const jobPage = {
  section: "runs",
  load: ({ id }) => getView(`jobs/${encodeURIComponent(id)}`),
  title: (job) => job.name,
  refreshSeconds: (job) => (job.verdict ? 20 : 2),
  draw(job, visit) {
    const trained = Object.values(job.metrics).some(({ points }) => points.length > 1);
    const hasRows = Object.keys(job.metrics).some(rowOf);
    const measured =
      job.verdict === "regressed" || (job.verdict === "passed" && (trained || hasRows || job.compile_only));
    const hasFailedCase = job.test_cases.some(({ outcome }) => outcome === "failed" || outcome === "error");
    const parts = [
      { key: "logs", text: "Logs", draw: logsTab },
      { key: "metrics", text: "Metrics", draw: metricsTab },
      ...(job.has_programs ? [{ key: "programs", text: "Memory and profile", draw: programsTab }] : []),
      {
        key: "cases",
        text: `Test cases${job.test_cases.length > 0 ? ` (${job.test_cases.length})` : ""}`,
        draw: casesTab,
      },
      ...(SITE ? [] : [{ key: "files", text: "Files", draw: filesTab }]),
      { key: "ran-on", text: "Ran on", draw: ranOnTab },
    ];
    // Someone who is watching the log keeps it when the job ends.
    if (!job.verdict && !visit.query.has("tab")) rememberChoice({ tab: "logs" });
    const wanted = visit.query.get("tab") ?? (hasFailedCase ? "cases" : measured ? "metrics" : "logs");
    const chosen = parts.find(({ key }) => key === wanted) ?? parts[0];
    const state = job.verdict
      ? stateBadge(job.state)
      : stateBadge(job.phase === "running" ? "running" : "unfinished", job.phase);
    const about = [
      job.commit && ["Commit ", testedCommit(job)],
      job.purpose === "outdated" && el("strong", "ahead", "does not count for main"),
      [`Job ${job.id} of `, runLink(job.run)],
      job.label && [job.label, job.parent && [" for ", jobLink(job.parent)]],
      job.purpose === "pull-request" && "not on the main branch",
      job.purpose === "experiment" && "with other vars, outside the history",
      job.purpose === "dropped" && "dropped from the history",
      job.purpose === "comparison" && "a comparison, outside the history",
      relativeTime(job.time),
      [
        `${job.ran_on.stack} on `,
        targetLink(job.ran_on.target),
        job.ran_on.accelerator && ` (${job.ran_on.accelerator})`,
      ],
      job.owner && ["owner ", el("strong", "", job.owner)],
      job.run_seconds > 0 && `ran ${durationText(job.run_seconds)}, queued ${durationText(job.queue_seconds)}`,
      job.attempts > 1 && countOf(job.attempts, "attempt"),
      job.needs.length > 0 &&
        job.needs.length <= 4 && [
          "needs ",
          separated(
            job.needs.map((need) => jobLink(need)),
            ", ",
          ),
        ],
    ];
    return [
      !job.verdict &&
        job.run_state === "cut-off" &&
        notice("warning", "○ Nothing is watching this job.", "The process of its run is gone."),
      heading([jobName(job.name), " ", state, qualifiers(job)], about, jobButtons(job)),
      jobHistory(job),
      compiledCard(job),
      verdictCard(job),
      acceptancesCard(job),
      job.bisections.map((bisection) => bisectionCard(bisection, false)),
      newLinesCard(job),
      doubtsCard(job),
      changedCard(job),
      goodputCard(job),
      fixturesCard(job),
      tabs(
        "Parts of the job",
        parts.map(({ key, text }) => ({
          text,
          href: pageLink(`jobs/${job.id}`, { tab: key }),
          current: key === chosen.key,
        })),
      ),
      chosen.draw(job, visit),
    ];
  },
};
