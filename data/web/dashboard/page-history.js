// A metric over the runs of one job: its levels with their noise, where it changed, and any two runs to compare.

/** @typedef {Api<"History">["points"][number]} HistoryPoint */

/**
 * @param {Api<"History">} past
 * @param {Api<"History">["changes"][number]} change
 */
function changeWords({ better }, { before, after, until }) {
  const improved = better && Number(after) > Number(before) === (better === "higher");
  return `${shiftText(before, after)}${better ? (improved ? " better" : " worse") : ""}${until ? ", gradually" : ""}`;
}

/**
 * @param {Api<"History">} past
 * @param {number[]} picked jobs
 * @returns {Dataset[]}
 */
function historyDatasets({ series, points, levels }, picked) {
  /** @param {"value" | "low" | "high"} edge */
  const steps = (edge) =>
    levels.flatMap((level) =>
      [level.first - 0.5, level.last + 0.5].map((x) => ({
        x,
        y: level[edge] === null ? null : plottable(level[edge]),
      })),
    );
  /** @param {HistoryPoint[]} some */
  const placed = (some) => some.map(({ index, value }) => ({ x: index, y: plottable(value) }));
  const [line, bad, band] = [colourOf("s0"), colourOf("bad"), colourOf("s0", 0.14)];
  const quiet = { pointRadius: 0, pointHoverRadius: 0, pointHitRadius: 0 };
  const regressed = points.filter((point) => point.regressed);
  const hasBand = levels.some(({ low }) => low !== null);
  return [
    {
      data: placed(points.filter(({ job_id: job }) => job && picked.includes(job))),
      showLine: false,
      pointRadius: 9,
      pointHoverRadius: 9,
      borderColor: colourOf("text"),
      borderWidth: 2,
      backgroundColor: "transparent",
    },
    {
      label: regressed.length > 0 ? "▼ regressed" : "",
      data: placed(regressed),
      showLine: false,
      pointStyle: "triangle",
      rotation: 180,
      pointRadius: 7,
      pointHoverRadius: 8,
      backgroundColor: bad,
      borderColor: bad,
    },
    {
      label: series,
      data: placed(points),
      borderColor: line,
      backgroundColor: line,
      borderWidth: 1,
      pointRadius: points.length > 150 ? 1.2 : 2.5,
    },
    { data: steps("value"), ...quiet, borderColor: colourOf("s0", 0.6), borderWidth: 1 },
    {
      label: hasBand ? "noise (2 standard deviations)" : "",
      data: steps("high"),
      ...quiet,
      borderWidth: 0,
      backgroundColor: band,
      fill: "+1",
    },
    { data: steps("low"), ...quiet, borderWidth: 0 },
  ];
}

/**
 * @param {Api<"History">} past
 * @param {number[]} picked
 * @param {AbortSignal} signal
 */
function historyChart(past, picked, signal) {
  const { series, points, gate: check } = past;
  /** @type {Rule[]} */
  const rules = past.changes.map((change) => ({ axis: "x", at: change.index - 0.5, label: changeWords(past, change) }));
  if (typeof check?.limit === "number" && check.runs >= 5)
    rules.push({
      axis: "y",
      at: check.limit,
      label: `regression beyond ${metricText(series, check.limit)}`,
      colour: colourOf("bad"),
    });
  const dayAt = (/** @type {number} */ x) => (points[x]?.time ? dayText(points[x].time) : "");
  const plan = {
    title: `${series}${past.better ? `, ${past.better} is better` : ""}`,
    datasets: historyDatasets(past, picked),
    rules,
    marks: points.flatMap(({ index, value, accepted }) =>
      accepted ? { x: index, y: Number(value), label: `≈ accepted: ${accepted}` } : [],
    ),
    x: {
      min: -0.5,
      max: points.length - 0.5,
      ticks: { maxRotation: 0, precision: 0, includeBounds: false, callback: dayAt },
    },
    valueText: (/** @type {number} */ value) => metricText(series, value),
    placeText: (/** @type {number} */ x) =>
      [dayAt(x), points[x]?.job_id && `job ${points[x].job_id}`].filter(Boolean).join(", "),
    onPick: (/** @type {number} */ x) => pickRun(picked, points[x]?.job_id),
  };
  return el("div", "card wide", chartFigure(plan, signal), pickedRuns(past, picked));
}

/**
 * A third pick takes the place of the first.
 * @param {number[]} picked
 * @param {number | null | undefined} job
 */
function pickRun(picked, job) {
  if (!job) return;
  rememberChoice({
    pick: (picked.includes(job) ? picked.filter((other) => other !== job) : [...picked, job].slice(-2)).join(","),
  });
  redrawPage();
}

/**
 * @param {Api<"History">} past
 * @param {number[]} picked
 */
function pickedRuns({ series, points }, picked) {
  const [first, second] = points.filter(({ job_id: job }) => job && picked.includes(job));
  if (!first?.job_id) return el("p", "muted", "Pick two runs, on the chart or in the list, to see their diff.");
  if (!second?.job_id) return el("p", "", jobLink(first.job_id), " is picked. Pick another.");
  const shift = `${metricText(series, first.value)} → ${metricText(series, second.value)} ${shiftText(first.value, second.value)}`;
  const compare = diffLink(first.job_id, second.job_id, "See their diff");
  compare.className = "button primary";
  return el(
    "div",
    "buttons picked",
    compare,
    bisectButton(first.job_id, second.job_id, series),
    el("span", "", jobLink(first.job_id), " and ", jobLink(second.job_id), `: ${shift}`),
  );
}

/** @param {Api<"History">} past */
function changesOfLevel(past) {
  const { series, points } = past;
  /** @param {number} index */
  function diffAcross(index) {
    const [before, after] = [points[index - 1]?.job_id, points[index].job_id];
    return before && after ? diffLink(before, after, "diff across it") : null;
  }
  return table([...past.changes].reverse(), [
    { head: "From", cell: ({ time }) => time && momentText(time) },
    { head: "Commit", cell: ({ commit }) => el("code", "", commit?.slice(0, 10)) },
    {
      head: "Level",
      cell: ({ before, after }) => `${metricText(series, before)} → ${metricText(series, after)}`,
      numeric: true,
    },
    { head: "Change", cell: (change) => el("strong", "", changeWords(past, change)), numeric: true },
    { head: "", cell: ({ index }) => diffAcross(index) },
  ]);
}

/**
 * The runs since the last point on the chart, which therefore did not give the metric.
 * @param {Api<"History">} past
 */
function runsSince({ points, recent, hardware, present_hardware: present, all_hardware: all }) {
  if (hardware !== present && all.includes(present)) return [];
  const last = Math.max(0, ...points.map(({ job_id: job }) => job ?? 0));
  return recent.filter(({ job, state }) => job && job > last && state !== "unfinished");
}

/** @param {Api<"History">} past */
function historyNotices(past) {
  const { series, hardware, present_hardware: present, all_hardware: all } = past;
  const since = runsSince(past);
  const counts = countStates(since);
  const states = statesIn(counts).map((state) => `${counts[state]} ${state}`);
  const latest = since.at(-1);
  const subject = since.length === 1 ? "The latest run is" : `The latest ${since.length} runs are`;
  return [
    latest?.job &&
      notice(
        since.some(({ state }) => isBroken(state)) ? "bad" : "warning",
        `${subject} not on the chart: ${states.join(", ")}.`,
        `Only a run that ends well and measures ${series} adds a point. See `,
        jobLink(latest.job),
        ".",
      ),
    hardware !== present &&
      notice(
        "neutral",
        `These runs were on ${hardware}. The job now runs on ${present},`,
        all.includes(present) ? "which has its own history." : `where it has no history of ${series} yet.`,
      ),
  ];
}

/** @type {Page<Api<"History">>} */
const historyPage = {
  section: "overview",
  load: ({ query }) =>
    getView("history", { job: query.get("job"), metric: query.get("metric"), hardware: query.get("hardware") }),
  refreshSeconds: ({ recent }) => (recent.at(-1)?.state === "unfinished" ? 3 : 20),
  title: ({ job, series }) => `${series} of ${job}`,
  draw(past, { query, signal }) {
    const { series, points, gate: check, metrics } = past;
    // The server leads with a metric that has regressed, so a refresh or an acceptance would swap the chart.
    if (!SITE && !query.has("metric")) rememberChoice({ metric: series });
    const picked = (query.get("pick") ?? "").split(",").filter(Boolean).map(Number);
    const latest = points[points.length - 1];
    /** @param {HistoryPoint} point */
    const box = ({ job_id: job }) =>
      job &&
      el("input", {
        type: "checkbox",
        checked: picked.includes(job),
        "aria-label": `Pick job ${job}`,
        "data-key": `pick ${job}`,
        change: () => pickRun(picked, job),
      });
    const oldestPicked = points.findIndex(({ job_id: job }) => job && picked.includes(job));
    const runs = table(
      [...points].reverse(),
      [
        { head: "Pick", cell: box },
        { head: "Job", cell: ({ job_id: job }) => (job ? jobLink(job) : muted("imported")) },
        { head: "Started", cell: ({ time }) => time && momentText(time) },
        { head: "Commit", cell: ({ commit }) => el("code", "", commit?.slice(0, 10)) },
        { head: series, cell: ({ value }) => metricText(series, value), numeric: true },
        {
          head: "",
          cell: ({ regressed, accepted }) =>
            accepted ? [stateBadge("accepted"), ` ${accepted}`] : regressed && stateBadge("regressed"),
        },
      ],
      Math.max(30, oldestPicked < 0 ? 0 : points.length - oldestPicked),
    );
    const about = [
      `${countOf(points.length, "run")} on ${past.hardware}`,
      [`last measured ${metricText(series, latest.value)}`, latest.time && [", ", relativeTime(latest.time)]],
      check
        ? `baseline ${metricText(series, check.baseline)}, from ${countOf(check.runs, "run")}`
        : past.hardware === past.present_hardware && "not judged",
    ];
    const choices = metrics.map((metric) => ({
      text: metric,
      href: samePage({ metric, zoom: null }),
      current: metric === series,
    }));
    const setups = past.all_hardware.map((hardware) => ({
      text: hardware,
      href: samePage({ metric: series, hardware, zoom: null, pick: null }),
      current: hardware === past.hardware,
    }));
    const decided = runsSince(past).filter((turn) => isBroken(turn.state) || turn.state === "passed");
    const state = decided.at(-1)?.state ?? (latest.regressed && "regressed");
    return [
      heading(
        [jobName(past.job), state && isBroken(state) && [" ", stateBadge(state)]],
        about,
        latest.regressed && latest.job_id && acceptButton(latest.job_id, series),
      ),
      historyNotices(past),
      past.recent.length > 0 &&
        el("div", "buttons job-history", muted("On the main branch"), historyTicks(past.recent, -1)),
      el("div", "filters", choice("Metrics", choices, 20), setups.length > 1 && choice("Hardware", setups)),
      historyChart(past, picked, signal),
      past.changes.length > 0 && section("Changes of level", card(changesOfLevel(past))),
      section("Runs", card(runs)),
    ];
  },
};
