// The first page: what is broken on the main branch, since when, why, and whose it is.

/**
 * A pass from before a missed night is not today's pass.
 * @param {Api<"Row">} row
 */
function stateOfRow({ job, missed }) {
  return missed && (job.state === "passed" || job.state === "accepted") ? "missed" : job.state;
}

/**
 * @param {MatrixItem[]} items
 * @param {boolean} narrowed by the filters
 * @param {boolean} elsewhere whether any result is from another commit than main's newest
 */
function overviewHeadline(items, narrowed, elsewhere) {
  if (items.length === 0) return "No job fits these filters";
  const { passed = 0, accepted = 0, quarantined = 0, failed = 0, regressed = 0 } = countStates(items);
  const [good, broken] = [passed + accepted, failed + regressed];
  const open = items.length - good - broken - quarantined;
  const noun = narrowed ? "matching job" : "job";
  const jobs = countOf(items.length, noun);
  if (broken > 0) return `${broken} of ${jobs} ${broken === 1 ? "is" : "are"} broken`;
  if (open > 0) return `${open} of ${jobs} ${open === 1 ? "has" : "have"} no verdict`;
  if (quarantined > 0) return `${good} of ${jobs} passed, and the rest are in quarantine`;
  // A commit that was rewritten, or merged as a second parent, has no distance from main.
  const where = items.some(({ job }) => job.behind) ? "ahead" : "at another commit";
  const stale = elsewhere ? `, but main is ${where}` : "";
  const caveat = items.some((item) => item.failed_rerun) ? ", but a rerun did not pass" : stale;
  return (good === 1 ? `The one ${noun} passed` : `All ${jobs} passed`) + caveat;
}

/**
 * The top of the page, for the rows that fit the filters.
 * @param {[Api<"Overview">, Api<"Schedules">]} views
 * @param {MatrixItem[]} items
 * @param {MatrixItem[]} shown those of them in the chosen state
 * @param {boolean} narrowed
 */
function overviewHeading([overview, { suite }], items, shown, narrowed) {
  const latest = items
    .map(({ time }) => time)
    .sort()
    .at(-1);
  const tip = overview.main_commit;
  const others = items.filter(({ job }) => tip && job.commit !== tip).length;
  const results =
    others === items.length ? "no result is from that commit" : `${countOf(others, "result")} not from that commit`;
  const about = [
    tip ? [`${suite?.branch || "main"} is at `, el("code", "", tip.slice(0, 10))] : "Main branch",
    others > 0 && el("strong", "ahead", results),
    latest && ["latest result ", relativeTime(latest)],
    overview.never_ran.length > 0 && el("strong", "", `${overview.never_ran.length} more never ran`),
    ...overview.runs.filter((run) => run.state === "running").map((run) => [runLink(run.run), " is running"]),
  ];
  const toRun = shown.filter(({ job, state }) => state === "missed" || (job.trouble && state !== "quarantined"));
  return [
    heading(
      overviewHeadline(items, narrowed, others > 0),
      about,
      latestButton(
        toRun.map(({ job }) => job),
        "what did not pass",
      ),
    ),
    items.length > 0 && tallyBar(countStates(items)),
  ];
}

/**
 * @param {Api<"Overview">} overview
 * @param {boolean} withRetired
 */
function overviewFootnotes({ rows, never_ran: waiting }, withRetired) {
  const retired = rows.filter((row) => row.retired).length;
  const names = el(
    "ul",
    "jobs",
    waiting.slice(0, 200).map((name) => el("li", "", jobName(name))),
  );
  return [
    waiting.length > 0 &&
      el(
        "details",
        { id: "never-ran" },
        el("summary", "", `${countOf(waiting.length, "job")} of the suite never ran`),
        names,
      ),
    retired > 0 &&
      el(
        "p",
        "muted",
        `${countOf(retired, "job")} ran lately but left the suite. `,
        link(samePage({ retired: withRetired ? "" : "yes" }), withRetired ? "Hide" : "Show"),
      ),
  ];
}

/** @type {Page<[Api<"Overview">, Api<"Schedules">]>} */
const overviewPage = {
  section: "overview",
  async load() {
    const [overview, schedules] = await Promise.all([getView("overview"), getView("schedules")]);
    // With its time, every reply would be a change and redraw the page.
    return [{ ...overview, time: "" }, schedules];
  },
  title: () => "Overview",
  refreshSeconds: ([{ runs }]) => (runs.some((run) => run.state === "running") ? 5 : 20),
  draw([overview, served], { query }) {
    const withRetired = query.has("retired");
    const items = overview.rows
      .filter((row) => withRetired || !row.retired)
      .map((row) => ({ ...row, state: stateOfRow(row) }));
    const top = el("div");
    const empty = "Clean runs of the main branch appear here, and so do runs outside git.";
    return [
      scheduleNotices(served),
      items.length === 0 && heading("Nothing has run on the main branch yet", [empty]),
      items.length > 0 && [
        top,
        filtered(
          items,
          (shown) => [troubleSections(shown), section("All tests", testMatrix(shown))],
          (fitting, shown) =>
            fill(top, overviewHeading([overview, served], fitting, shown, fitting.length < items.length)),
        ),
      ],
      overviewFootnotes(overview, withRetired),
      served.schedules.length > 0 && section("Schedules", card(scheduleTable(served.schedules))),
      overview.runs.length > 0 && section("Latest runs", card(runTable(overview.runs))),
    ];
  },
};
