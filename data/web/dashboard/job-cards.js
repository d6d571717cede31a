// The cards at the top of a job's page, beside its verdict: its comparison, its doubts, and what it was compiled for.

/**
 * @param {string} name
 * @param {string} tone
 * @param {...Child} children
 */
function namedCard(name, tone, ...children) {
  return el("section", { class: `card ${tone}`, "aria-label": name }, children);
}

/**
 * @param {Api<"Comparison">} diff
 * @returns {[string, Child][]}
 */
function comparisonFacts(diff) {
  /** @typedef {{verdict: string, reason?: string | null, metric?: string}} Part */
  const all = /** @type {Record<string, Part | null> & {allowances?: Part[]}} */ (/** @type {unknown} */ (diff));
  const named = ["hlo", "loss", "arrays", "resume"].flatMap((metric) =>
    all[metric] ? { ...all[metric], metric } : [],
  );
  const parts = [...named, ...(all.allowances ?? [])].map(({ metric, verdict, reason }) =>
    el("div", "part", stateBadge(verdict, `${metric === "hlo" ? "HLO" : metric}: ${verdict}`), " ", muted(reason)),
  );
  const { approval } = diff;
  return [
    ["Before and after", [stateBadge(diff.verdict), ` ${diff.why ?? diff.reason ?? ""}`]],
    ["Its parts", parts.length > 1 && parts],
    ["Approved", approval && [`by ${approval.by}: ${approval.reason}`, muted(" · ", relativeTime(approval.time))]],
    [
      "Approval",
      !approval && diff.to_approve && "None yet. If these differences are meant, approving them passes the job.",
    ],
  ];
}

/** @param {Api<"Job">} job */
function doubtsCard(job) {
  const items = job.doubts.map(({ kind, text, file, line }) => {
    const place = file ? `${file}${line ? `:${line}` : ""}: ` : "";
    const where = file && citationLink(job, { file, line: line ?? 0 });
    const said = prose(text.startsWith(place) ? text.slice(place.length) : text);
    return el("p", "", stateBadge("undecided", kind), " ", where && [where, " "], said);
  });
  const title = el("h3", "", doubtsText(items.length), muted(" · evidence that was not read, or that is not healthy"));
  return items.length > 0 && namedCard("Doubts", "warning", title, items);
}

/** @param {Api<"Job">} job */
function compiledCard({ compiled_for: shape, metrics, estimate, not_checked: unchecked }) {
  if (!shape) return false;
  const needed = metrics.device_memory;
  const share = needed && shape.memory ? Number(needed.value) / shape.memory : 0;
  const room = share > 0 && [
    `, ${Math.round(100 * share)}% of the ${bytesText(shape.memory ?? 0)} of one ${shape.chip} `,
    stateBadge(share > 1 ? "failed" : "passed", share > 1 ? "does not fit" : "fits"),
  ];
  const size = [shape.accelerator, countOf(shape.hosts, "host"), shape.slices > 1 && countOf(shape.slices, "slice")];
  const details = facts([
    ["For", separated(size, ", ")],
    ["Device memory", needed && [el("strong", "", needed.text), room]],
    ["Step time", estimate && `at least ${metricText("step_time", estimate.step_time)}, set by ${estimate.set_by}`],
    ["Not checked", unchecked?.join(", ")],
  ]);
  return namedCard("Compiled", "neutral", el("h3", "", "Compiled, not run"), details);
}
