// Bisections: starting one, what each trial tried and measured, and the answer.

const MOST_CHANGES_OF_A_TRIAL = 6;

/** @type {Record<string, string>} */
const TRIAL_OUTCOMES = {
  "same-failure": "failed in the same way",
  unusable: "failed in another way, and was stepped around",
  infra: "lost to infrastructure, and not counted",
};

/**
 * @param {number} good
 * @param {number} bad
 * @param {string} [metric]
 */
function bisectButton(good, bad, metric) {
  return actionButton("Bisect", {
    title: `Find what broke job ${bad}`,
    text: `Trials on the job's target narrow down what changed since job ${good}. The answer appears on the job's page.`,
    fields: [field("Budget, in trials or host-hours (optional)", { name: "budget", placeholder: "20, or 6h" })],
    act: ({ budget }) => startRun(`jobs/${bad}/bisect`, { good, metric, budget: budget || undefined }),
  });
}

/** @param {Api<"BisectionInBrief">} bisection */
function bisectionSummary({ state, summary }) {
  if (summary) return withShortCommits(summary).replace(/^bisect (of job \d+ )?/, "It ");
  return state === "going" ? "It is still searching." : "It stopped before it had an answer.";
}

/** @param {Api<"Bisection">["answer"]} answer */
function trialTable({ log, metric }) {
  /** @param {Api<"Trial">} trial */
  function result({ outcome, value }) {
    if (value !== null) return `${metric} ${metricText(metric ?? "", value)}`;
    if (outcome === "passed") return stateBadge("passed");
    return outcome === "same-failure" ? stateBadge("failed", TRIAL_OUTCOMES[outcome]) : TRIAL_OUTCOMES[outcome];
  }
  /** @param {Api<"Trial">} trial */
  function tried({ changes }) {
    const lines = changes.map((change) => el("div", "", el("code", "", change)));
    if (lines.length > MOST_CHANGES_OF_A_TRIAL)
      return el("details", "", el("summary", "", countOf(lines.length, "change")), lines);
    return lines.length > 0 ? lines : muted("no change");
  }
  return table(log, [
    { head: "Trial", cell: ({ job }) => jobLink(job) },
    { head: "The good job, with", cell: tried },
    { head: "Result", cell: result },
  ]);
}

/**
 * @param {Api<"Bisection">} bisection
 * @param {boolean} open whether its trials show at once
 */
function bisectionCard(bisection, open) {
  const { run, time, answer } = bisection;
  const about = [["from ", jobLink(answer.good), " to ", jobLink(answer.bad)], run && runLink(run), relativeTime(time)];
  const remedies = answer.exact && answer.ending === "finished" ? answer.causes.flatMap((cause) => cause.remedies) : [];
  return el(
    "section",
    { class: "card bisection", "aria-label": "Bisection" },
    el("h3", "", "Bisection", muted(separated(about))),
    el("p", "reason", el("strong", "", bisectionSummary(bisection))),
    facts([
      ["Looked for", answer.criterion],
      ["To restore green", remedies.map((remedy) => el("div", "", el("code", "", remedy)))],
      ["Warnings", answer.warnings.map((warning) => el("div", "", warning))],
    ]),
    answer.log.length > 0 &&
      el(
        "details",
        { id: `trials-${run}-${answer.trials}`, open },
        el("summary", "", countOf(answer.log.length, "trial")),
        trialTable(answer),
      ),
  );
}
