// Accepting a regression as the new level, the record of that, and undoing it.

/**
 * @param {Api<"Job">} job
 * @param {string} metric
 */
function levelText({ metrics }, metric) {
  const measured = metrics[metric];
  if (!measured) return metric;
  return `${metric} ${measured.baseline_text ? `${measured.baseline_text} → ` : ""}${measured.text}`;
}

/**
 * @param {number} id
 * @param {string} [metric] the one to choose at first; otherwise all that regressed are
 */
function acceptButton(id, metric) {
  return preparedButton("Accept new level", async () => {
    /** @type {Api<"Job">} */
    const job = await getView(`jobs/${id}`);
    const open = job.regressions.filter(({ accepted }) => !accepted).map((each) => each.metric);
    const boxes = open.map((name) => el("input", { type: "checkbox", checked: !metric || name === metric }));
    /** @param {Record<string, string>} answers */
    async function act({ reason, by }) {
      const metrics = open.filter((_, index) => boxes[index].checked);
      if (open.length > 0 && metrics.length === 0) throw new Error("choose at least one metric");
      await changeAndRedraw(`jobs/${id}/accept`, { reason, by, metrics: open.length > 0 ? metrics : undefined });
    }
    return {
      title: `Accept the regression of job ${id}`,
      text: [
        "Later runs are judged against the levels that you choose, and later red runs at those levels are accepted too. ",
        open.length > 1 && "The job stays red while any other metric is. ",
        "You can undo it on the job's page.",
      ],
      fields: [
        ...open.map((name, index) => el("label", "choice", boxes[index], " ", levelText(job, name))),
        field("Reason", { name: "reason", required: true, autofocus: true }),
        nameField(),
      ],
      act,
    };
  });
}

/**
 * @param {Api<"Job">} job
 * @param {Api<"Acceptance">} acceptance
 */
function acceptanceRecord(job, { id, metrics, jobs, reason, by, time, approved, undone, undone_by: undoneBy }) {
  const levels = metrics.map((metric) => levelText(job, metric)).join(", ") || "Less evidence";
  const others = jobs.filter((other) => other !== job.id).map((other) => jobLink(other));
  const undo = actionButton("Undo", {
    title: "Undo this acceptance",
    text: `${levels} is held against this job again${others.length > 0 ? `, and against ${countOf(others.length, "other")}` : ""}.`,
    fields: [nameField()],
    act: (answers) => changeAndRedraw(`jobs/${job.id}/accept/undo`, { acceptance: id, by: answers.by }),
  });
  const about = [
    by && `by ${by}`,
    time && relativeTime(time),
    others.length > 0 && ["together with ", separated(others, ", ")],
    undone && [el("strong", "", "undone "), undoneBy && `by ${undoneBy} `, relativeTime(undone)],
  ];
  return el(
    "li",
    "",
    el(
      "div",
      "",
      el(undone ? "s" : "span", "", el("strong", "", levels), `: ${reason}`),
      el("div", "muted", separated(about)),
    ),
    !undone && !approved && undo,
  );
}

/** @param {Api<"Job">} job */
function acceptancesCard(job) {
  if (job.acceptances.length === 0) return false;
  const open = job.regressions.filter(({ accepted }) => !accepted).map(({ metric }) => metric);
  return el(
    "section",
    { class: "card", "aria-label": "Accepted levels" },
    el("h3", "", "Accepted levels", open.length > 0 && muted(` · still regressed: ${open.join(", ")}`)),
    el(
      "ul",
      "records",
      job.acceptances.map((acceptance) => acceptanceRecord(job, acceptance)),
    ),
  );
}
