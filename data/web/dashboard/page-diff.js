// Two jobs compared: HLO, loss, every metric, profile, and what they ran on.

/** @typedef {Api<"Diff">["metrics"][number]} MetricPair */

const MOST_METRIC_BADGES = 3;

/** @param {MetricPair} pair */
function pairBadge({ finding }, prefix = "") {
  if (finding === "regressed") return stateBadge("regressed", `${prefix}regressed`);
  return finding && stateBadge("undecided", prefix + (finding === "gone" ? "gone" : "looks worse"));
}

/**
 * One run of each cannot prove a slowdown, so green badges alone would look like an all-clear.
 * @param {Api<"Diff">} compared
 */
function diffBadges({ diff, sections, metrics }) {
  const alike = diff.verdict === "same" || diff.verdict === "equivalent";
  const worse = metrics.filter(({ finding }) => finding === "regressed" || finding === "worse");
  const more = worse.length - MOST_METRIC_BADGES;
  return [
    !alike && stateBadge(diff.verdict),
    worse.slice(0, MOST_METRIC_BADGES).map((pair) => pairBadge(pair, `${pair.name} ${pair.shift ?? pair.after}: `)),
    more > 0 && stateBadge("undecided", `${more} more`),
    alike && sections.map(({ title, verdict }) => verdict && stateBadge(verdict, `${title}: ${verdict}`)),
  ];
}

/** @param {Api<"Diff">} compared */
function metricsSection({ jobs: [before, after], metrics }) {
  const list = table(
    metrics,
    [
      { head: "Metric", cell: ({ name }) => link(pageLink("history", { job: after.series, metric: name }), name) },
      { head: "Before", cell: (pair) => pair.before ?? muted("none"), numeric: true },
      { head: "After", cell: (pair) => pair.after ?? muted("none"), numeric: true },
      { head: "Change", cell: ({ shift }) => shift && el("strong", "", shift), numeric: true },
      { head: "", cell: (pair) => pairBadge(pair) },
    ],
    20,
  );
  const overlay = link(pageLink(`jobs/${after.id}`, { tab: "metrics", with: before.id }), "Chart both by step");
  const caution = "One run of each cannot tell a change from noise. A metric has regressed if its history says so. ";
  return metrics.length > 0 && section("Metrics", el("p", "", caution, overlay), card(list));
}

/** @type {Page<Api<"Diff">>} */
const diffPage = {
  section: "runs",
  load({ query }) {
    const [before, after] = [query.get("before"), query.get("after")];
    return getView("diff", { before, after }).catch((error) => {
      if (SITE) error.message += `. \`shakedown diff ${Number(before)} ${Number(after)}\` compares the two jobs`;
      throw error;
    });
  },
  title: ({ jobs }) => `Job ${jobs[0].id} → job ${jobs[1].id}`,
  draw(compared, { signal }) {
    const { jobs, diff, sections } = compared;
    const sides = jobs.map((job, side) =>
      card(
        el("h4", "", side ? "After" : "Before"),
        el("p", "", stateBadge(job.state), " ", jobLink(job.id, jobName(job.name))),
        el("p", "muted", `Job ${job.id} of `, runLink(job.run), job.commit && [" · commit ", testedCommit(job)]),
      ),
    );
    // The cost leads. What changed is the likeliest answer, and so comes next.
    const first = ["Cost", "Changed"].flatMap((title) => sections.filter((part) => part.title === title));
    // Unless it has a verdict, the speed says no more than the table of metrics.
    const rest = sections.filter((part) => !first.includes(part) && (part.title !== "Speed" || part.verdict));
    const isWorse = compared.metrics.some(({ finding }) => finding && finding !== "gone");
    return [
      heading([`Job ${jobs[0].id} → job ${jobs[1].id} `, diffBadges(compared)], [diff.reason && prose(diff.reason)]),
      el("div", "sides", sides),
      first.map((part) => diffSection(part, signal)),
      isWorse && metricsSection(compared),
      rest.map((part) => diffSection(part, signal)),
      !isWorse && metricsSection(compared),
      warningsSection(diff.warnings),
    ];
  },
};
