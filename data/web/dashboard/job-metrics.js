// A job's tab of metrics: their values, the result rows as tables, and charts by step with other runs laid over them.

const MOST_CHARTS = 12;
const MOST_OVERLAYS = 7;

/**
 * @param {Api<"Job">[]} jobs the page's own first
 * @param {string} name
 * @param {AbortSignal} signal
 */
function trainingChart(jobs, name, signal) {
  const { points, baseline, count } = jobs[0].metrics[name];
  const broken = points.find(([, value]) => typeof value === "string");
  let warmedUp = false;
  const curves = jobs.flatMap((job, index) => {
    const all = Object.hasOwn(job.metrics, name) ? job.metrics[name].points : [];
    // The first step compiles, and would flatten all the others.
    const warmup = /^(step_time|t(flops|okens)_per)/.test(name) ? Math.max(job.warmup, 1) : 0;
    const warm = all.filter(([step]) => Number(step) >= Number(all[0][0]) + warmup);
    warmedUp ||= warm.length > 1 && warm.length < all.length;
    const label = jobs.length > 1 ? `job ${job.id}` : name;
    return all.length > 0 ? [curve(label, warm.length > 1 ? warm : all, index)] : [];
  });
  /** @type {Rule[]} */
  const rules = [];
  if (typeof baseline === "number")
    rules.push({ axis: "y", at: baseline, label: `baseline ${metricText(name, baseline)}` });
  if (broken) rules.push({ axis: "x", at: Number(broken[0]), label: `✗ ${broken[1]}`, colour: colourOf("bad") });
  const plan = {
    title: `${name} by step${warmedUp ? ", after warm-up" : ""}`,
    note: count > points.length ? `a sample of ${countOf(count, "point")}, with the peaks` : "",
    datasets: curves,
    rules,
    valueText: (/** @type {number} */ value) => metricText(name, value),
    placeText: (/** @type {number} */ step) => `step ${step}`,
  };
  return chartFigure(plan, signal);
}

/**
 * @param {Api<"Job">} job
 * @param {string} name
 * @param {Child} text
 */
function metricLink(job, name, text = name) {
  return link(pageLink("history", { job: job.series, metric: name }), text);
}

/** @param {Api<"Metric">} metric */
function findingBadge({ finding }) {
  return finding && [" ", stateBadge(finding, finding === "failed" ? "out of bounds" : finding)];
}

/**
 * @param {Api<"Job">[]} jobs
 * @param {string[]} names
 * @param {Set<string>} undrawn
 */
function metricTable([job, ...others], names, undrawn) {
  const { metrics } = job;
  /** @type {Column<string>[]} */
  const columns = [
    { head: "Metric", cell: (name) => [metricLink(job, name), findingBadge(metrics[name])] },
    { head: "Value", cell: (name) => el("strong", "", metrics[name].text), numeric: true },
    ...others.map((other) => ({
      head: `Job ${other.id}`,
      cell: (/** @type {string} */ name) => other.metrics[name]?.text,
      numeric: true,
    })),
    { head: "Baseline", cell: (name) => metrics[name].baseline_text, numeric: true },
    { head: "Shift", cell: (name) => metrics[name].shift, numeric: true },
    { head: "Expected", cell: (name) => metrics[name].expected, numeric: true },
    {
      head: "Points",
      cell: (name) =>
        undrawn.has(name)
          ? link(samePage({ tab: "metrics", chart: name }), `draw ${metrics[name].count}`)
          : metrics[name].count,
      numeric: true,
    },
    { head: "Read from", cell: (name) => metrics[name].source.file && citationLink(job, metrics[name].source) },
  ];
  return table(names, columns, 20);
}

/**
 * @param {Api<"Job">} job
 * @param {number[]} chosen
 */
function overlayChoice(job, chosen) {
  /** @param {number} id */
  const toggled = (id) => {
    const ids = chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id].slice(-MOST_OVERLAYS);
    return samePage({ tab: "metrics", with: ids.join(",") });
  };
  const earlier = job.recent.flatMap(({ job: id }) => (id && id < job.id ? id : [])).slice(-3);
  const good = job.last_good?.job;
  const offered = [...new Set([good ?? [], earlier.reverse(), chosen].flat())];
  const items = offered
    .filter((id) => leadsSomewhere(pageLink(`jobs/${id}`)))
    .map((id) => ({
      text: `job ${id}${id === good ? ", last good" : ""}`,
      href: toggled(id),
      current: chosen.includes(id),
    }));
  const change = (/** @type {{target: HTMLInputElement}} */ { target }) =>
    target.valueAsNumber > 0 && location.assign(toggled(target.valueAsNumber));
  const other = el("input", {
    type: "number",
    min: 1,
    placeholder: "job id",
    "aria-label": "Overlay another job",
    change,
  });
  return el("div", "buttons", muted("Overlay"), items.length > 0 && tabs("Overlay", items, "pills"), other);
}

/**
 * @param {Api<"Job">[]} jobs
 * @param {string} filter
 * @param {string | null} wanted a metric to chart in any case
 * @param {AbortSignal} signal
 * @returns {Child}
 */
function metricCards(jobs, filter, wanted, signal) {
  const { metrics } = jobs[0];
  const rank = (/** @type {string} */ name) => (name === wanted ? 0 : metrics[name].finding ? 1 : 2);
  const names = Object.keys(metrics).filter((name) => name.toLowerCase().includes(filter.toLowerCase()));
  if (names.length === 0) return el("p", "empty", "No metric has that in its name.");
  const rows = names.filter((name) => rowOf(name));
  names.sort((left, right) => rank(left) - rank(right));
  // The points of a table's bare name are its rows, and no steps.
  const ofTables = new Set(Object.keys(metrics).map((name) => metrics[name].points.length === 1 && rowOf(name)?.kind));
  const curves = names.filter((name) => metrics[name].points.length > 1 && !ofTables.has(name));
  const drawn = curves.slice(0, MOST_CHARTS);
  // A row with points may need its link to a chart, and one of two jobs the other's value.
  const listed = names.filter((name) => !rowOf(name) || metrics[name].points.length > 1 || jobs.length > 1);
  const charts = drawn.map((name) => trainingChart(jobs, name, signal));
  return [
    listed.length > 0 && card(metricTable(jobs, listed, new Set(curves.slice(MOST_CHARTS)))),
    resultTables(jobs[0], rows),
    charts.length > 0 && card(el("div", "charts", charts)),
  ];
}

/**
 * @param {Api<"Job">} job
 * @param {Visit} visit
 * @returns {Child}
 */
function metricsTab(job, visit) {
  if (Object.keys(job.metrics).length === 0)
    return el("p", "empty", job.verdict ? "It measured nothing." : "Metrics are read when the job ends.");
  const { query, signal } = visit;
  const ids = [...new Set((query.get("with") ?? "").split(",").map(Number))].filter((id) => id > 0 && id !== job.id);
  const [problems, body] = [el("div", { class: "problem", role: "alert" }), el("div")];
  const jobs = [job];
  let drawing = new AbortController();
  function show() {
    drawing.abort();
    drawing = new AbortController();
    const filter = currentRoute().query.get("metric") ?? "";
    fill(body, metricCards(jobs, filter, query.get("chart"), AbortSignal.any([signal, drawing.signal])));
  }
  const others = keep(visit, "overlays", () => Promise.allSettled(ids.map((id) => getView(`jobs/${id}`))));
  const reveals = query.has("chart") && !visit.kept.has("revealed");
  visit.kept.set("revealed", true);
  others.then((results) => {
    if (signal.aborted) return;
    for (const [index, result] of results.entries()) {
      if (result.status === "fulfilled") jobs.push(result.value);
      else problems.append(el("p", "", `Job ${ids[index]} is not shown. ${errorText(result.reason)}.`));
    }
    show();
    if (reveals) body.querySelector("figure")?.scrollIntoView({ block: "nearest" });
  });
  const search = searchBox("Filter metrics", query.get("metric") ?? "", (metric) => {
    rememberChoice({ metric });
    show();
  });
  return [el("div", "filters", overlayChoice(job, ids), search), problems, body];
}
