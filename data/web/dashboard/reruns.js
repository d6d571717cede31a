// The buttons that run jobs again, as they were or on the latest main. Each first says what will run, and if it counts.

const MOST_JOBS_IN_A_DIALOG = 12;

/** @param {{name: string, needed?: boolean}[]} jobs */
function jobNames(jobs) {
  const rest = jobs.length - MOST_JOBS_IN_A_DIALOG;
  const items = jobs
    .slice(0, MOST_JOBS_IN_A_DIALOG)
    .map(({ name, needed }) => el("li", "", jobName(name), needed && muted(" (another job needs it)")));
  return el("ul", "names", items, rest > 0 && el("li", "muted", `and ${rest} more`));
}

/**
 * @param {Api<"Preview">} preview
 * @param {string} how
 */
function previewText(preview, how) {
  const { jobs, left_out: leftOut, commit, branch, behind } = preview;
  const verdict = (/** @type {string} */ why) =>
    why
      ? [el("strong", "", "Will not count"), `, since ${why}:`]
      : [el("strong", "", "Will count"), " for the overview and the history:"];
  return [
    el("p", "", how, commit && [" Commit ", testedCommit(preview), branch && !behind && ` of ${branch}`, "."]),
    Boolean(behind) && el("p", "", "To test the newer code, run it on latest main instead."),
    [...groupBy(jobs, (job) => job.why_not ?? "")].map(([why, some]) => [el("p", "", verdict(why)), jobNames(some)]),
    [...groupBy(leftOut, (job) => job.why)].map(([why, some]) => [
      el("p", "", el("strong", "", "Will not run"), `, since ${why}:`),
      jobNames(some),
    ]),
  ];
}

/**
 * @param {string} text
 * @param {string} how
 * @param {string} path
 * @param {object} body
 */
function previewedRunButton(text, how, path, body = {}) {
  return preparedButton(text, async () => {
    /** @type {Api<"Preview">} */
    const preview = await post(path, { ...body, dry_run: true });
    return {
      title: `Run ${countOf(preview.jobs.length, "job")}`,
      text: previewText(preview, how),
      act: () => startRun(path, body),
    };
  });
}

const AS_BEFORE = "With the same commands and stacks as before.";

/** @param {number} job */
function rerunJobButton(job) {
  return previewedRunButton("Rerun", AS_BEFORE, `jobs/${job}/rerun`);
}

/**
 * @param {number} run
 * @param {boolean} all
 */
function rerunRunButton(run, all) {
  return previewedRunButton(all ? "Rerun all" : "Rerun what did not pass", AS_BEFORE, `runs/${run}/rerun`, { all });
}

/**
 * @param {{name: string, commit: string | null}[]} jobs
 * @param {string} [which] names the jobs on the button
 */
function latestButton(jobs, which) {
  // Outside git there is no main, but the suite may have changed all the same.
  const where = jobs.some((job) => job.commit) ? "on latest main" : "with the current suite";
  const text = which ? `Run ${which} ${where}` : `Run ${where}`;
  const body = { jobs: jobs.map((job) => job.name) };
  return jobs.length > 0 && previewedRunButton(text, "As the suite defines them now.", "suite/run", body);
}
