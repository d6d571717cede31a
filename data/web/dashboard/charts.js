// Charts, drawn by Chart.js in the page's colours.

/** @typedef {import("chart.js").ChartDataset<any, any>} Dataset */
/** @typedef {{axis: "x" | "y", at: number, label: string, colour?: string}} Rule */
/** @typedef {{x: number, y: number, label: string}} Mark A point with something to say of it */

/**
 * @typedef {object} ChartPlan
 * @property {string} title
 * @property {string} [note] Beside the title
 * @property {"line" | "bar"} [type] Lines can be zoomed
 * @property {Dataset[]} datasets
 * @property {string[]} [labels] For bars. Lines have a numeric x.
 * @property {Rule[]} [rules]
 * @property {Mark[]} [marks]
 * @property {object} [x] More options of the axis
 * @property {object} [y]
 * @property {(value: number) => string} [valueText]
 * @property {(x: number) => string} [placeText]
 * @property {(x: number) => void} [onPick]
 */

const DASHES = [[], [7, 4], [2, 3], [9, 3, 2, 3]];

/**
 * A canvas cannot use the style sheet's variables, so an element resolves them.
 * @param {string} name
 */
function colourOf(name, opacity = 1) {
  const probe = document.body.appendChild(el("span"));
  probe.style.color = `var(--${name})`;
  const [red, green, blue] = getComputedStyle(probe).color.match(/[\d.]+/g) ?? [];
  probe.remove();
  return `rgba(${red}, ${green}, ${blue}, ${opacity})`;
}

/**
 * A non-finite value breaks the line.
 * @param {Api<"Number">} value
 */
function plottable(value) {
  return typeof value === "number" ? value : null;
}

/**
 * Curves differ in their dashes as well as their colour.
 * @param {string} label
 * @param {Api<"Point">[]} points
 * @returns {Dataset}
 */
function curve(label, points, index = 0) {
  const colour = colourOf(`s${index % 8}`);
  return {
    label,
    data: points.map(([x, y]) => ({ x, y: plottable(y) })),
    borderColor: colour,
    backgroundColor: colour,
    borderDash: DASHES[index % DASHES.length],
    borderWidth: 1.8,
    order: -index, // a dashed curve lets an equal one show through
    pointRadius: points.length > 40 ? 0 : 2,
  };
}

/**
 * @param {Rule[]} rules
 * @returns {import("chart.js").Plugin}
 */
function rulesPlugin(rules) {
  const [ink, paper] = [colourOf("muted"), colourOf("card")];
  return {
    id: "rules",
    afterDatasetsDraw({ ctx, chartArea: area, scales }) {
      ctx.save();
      ctx.font = "11px system-ui, sans-serif";
      for (const [index, { axis, at, label, colour = ink }] of rules.entries()) {
        const place = scales[axis].getPixelForValue(at);
        const [left, top, right, bottom] =
          axis === "x" ? [place, area.top, place, area.bottom] : [area.left, place, area.right, place];
        if (left < area.left - 1 || right > area.right + 1 || top < area.top - 1 || bottom > area.bottom + 1) continue;
        Object.assign(ctx, { strokeStyle: colour, fillStyle: colour, lineWidth: 1 });
        ctx.setLineDash([4, 3]);
        ctx.stroke(new Path2D(`M${left} ${top}L${right} ${bottom}`));
        const width = ctx.measureText(label).width;
        const x = left + width + 8 > area.right ? left - width - 5 : left + 5;
        const y = axis === "x" ? top + 12 + 13 * (index % 2) : Math.max(top - 6, area.top + 10);
        Object.assign(ctx, { strokeStyle: paper, lineWidth: 3 });
        ctx.setLineDash([]);
        ctx.strokeText(label, x, y);
        ctx.fillText(label, x, y);
      }
      ctx.restore();
    },
  };
}

/**
 * @param {Mark[]} marks
 * @returns {import("chart.js").Plugin}
 */
function marksPlugin(marks) {
  const [ink, paper] = [colourOf("good"), colourOf("card")];
  return {
    id: "marks",
    afterDatasetsDraw({ ctx, chartArea: area, scales }) {
      ctx.save();
      ctx.font = "600 11px system-ui, sans-serif";
      for (const mark of marks) {
        const [x, y] = [scales.x.getPixelForValue(mark.x), scales.y.getPixelForValue(mark.y)];
        if (!(x >= area.left && x <= area.right)) continue;
        // The tooltip has all of it.
        const label = mark.label.length > 40 ? `${mark.label.slice(0, 39)}…` : mark.label;
        const width = ctx.measureText(label).width;
        const left = Math.max(area.left, Math.min(x - width / 2, area.right - width));
        const top = y < (area.top + area.bottom) / 2 ? y + 22 : y - 14;
        Object.assign(ctx, { strokeStyle: ink, fillStyle: ink, lineWidth: 2 });
        ctx.beginPath();
        ctx.arc(x, y, 6, 0, 2 * Math.PI);
        ctx.stroke();
        Object.assign(ctx, { strokeStyle: paper, lineWidth: 3 });
        ctx.strokeText(label, left, top);
        ctx.fillText(label, left, top);
      }
      ctx.restore();
    },
  };
}

/**
 * @param {ChartPlan} plan
 * @param {Zoom | null} zoom
 * @returns {any}
 */
function chartOptions(
  { type, datasets, rules = [], marks = [], x, y, valueText = numberText, placeText, onPick },
  zoom,
) {
  const levels = rules.filter((rule) => rule.axis === "y").map((rule) => rule.at);
  const reach = levels.length > 0 ? { suggestedMin: Math.min(...levels), suggestedMax: Math.max(...levels) } : {};
  const named = datasets.filter((dataset) => dataset.label);
  /** @type {Partial<import("chart.js").TooltipCallbacks<"line">>} */
  const callbacks = {
    title: ([item]) => (placeText && item ? placeText(item.parsed.x) : item?.label),
    label: (item) => `${item.dataset.label}: ${valueText(item.parsed.y)}`,
    footer: ([item]) => marks.filter((mark) => mark.x === item?.parsed.x).map(({ label }) => label),
  };
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "nearest", axis: "x", intersect: false },
    onClick: (
      /** @type {{x: number}} */ event,
      /** @type {unknown} */ _,
      /** @type {import("chart.js").Chart} */ chart,
    ) => zoom?.dragged || onPick?.(Math.round(chart.scales.x.getValueForPixel(event.x) ?? 0)),
    scales: {
      x: {
        type: type === "bar" ? "category" : "linear",
        grid: { display: false },
        ticks: { maxRotation: 0, precision: 0, includeBounds: type === "bar", maxTicksLimit: type === "bar" ? 5 : 10 },
        ...x,
        ...zoom?.range(),
      },
      y: {
        grace: "8%",
        grid: { drawBorder: false },
        ticks: { callback: (/** @type {number} */ value) => valueText(value), maxTicksLimit: 7 },
        ...reach,
        ...y,
      },
    },
    plugins: {
      legend: {
        display: named.length > 1,
        position: "bottom",
        labels: {
          boxHeight: datasets.some((dataset) => dataset.fill) ? 8 : 0.1,
          boxWidth: 26,
          filter: (/** @type {{text: string}} */ item) => item.text,
        },
      },
      tooltip: {
        callbacks,
        filter: (/** @type {{dataset: Dataset}} */ item) => item.dataset.label && !item.dataset.fill,
      },
    },
  };
}

/**
 * @param {ChartPlan} plan
 * @param {AbortSignal} signal
 */
function chartFigure(plan, signal) {
  const canvas = el("canvas", { role: "img", "aria-label": `Chart: ${plan.title}` });
  const zoom = plan.type === "bar" ? null : new Zoom(plan, signal);
  // By then the canvas is in the page, and has its size.
  queueMicrotask(() => {
    if (signal.aborted) return;
    Object.assign(Chart.defaults, { color: colourOf("muted"), borderColor: colourOf("line") });
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    const chart = new Chart(canvas, {
      type: plan.type ?? "line",
      data: { labels: plan.labels, datasets: plan.datasets },
      options: chartOptions(plan, zoom),
      plugins: [rulesPlugin(plan.rules ?? []), marksPlugin(plan.marks ?? [])],
    });
    if (zoom) zoom.chart = chart;
    // Not at once: the page may be redrawn from within one of the chart's own events.
    signal.addEventListener("abort", () => queueMicrotask(() => chart.destroy()));
  });
  const title = el("span", "", plan.title, plan.note && el("small", "muted", ` · ${plan.note}`));
  return el(
    "figure",
    "",
    el("figcaption", "", title, zoom?.buttons),
    el("div", "canvas", canvas, zoom?.listen(canvas)),
  );
}
