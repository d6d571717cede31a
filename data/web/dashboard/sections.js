// The sections in which the server words a comparison, or a job's programs and profile.

/** @typedef {Api<"DiffSection">} DiffSection */

/** @param {DiffSection["contrasts"][number]} contrast */
function contrastCard({ headline, sides }) {
  const columns = sides.map(({ instruction, value, origin }, side) => {
    const at = value ? instruction.indexOf(value, instruction.indexOf("=")) : -1;
    const marked =
      at < 0 ? instruction : [instruction.slice(0, at), el("mark", "", value), instruction.slice(at + value.length)];
    return el(
      "div",
      "",
      el("h4", "", side ? "After" : "Before"),
      instruction ? el("pre", "", marked) : muted("none"),
      el("small", "muted", origin),
    );
  });
  return card(el("h3", "", headline), el("div", "sides", columns));
}

/**
 * @param {DiffSection} part
 * @param {AbortSignal} signal
 */
function diffSection({ title, verdict, summary, notes, contrasts, chart, timelines, tables }, signal) {
  /** @type {ChartPlan | null} */
  const plan = chart && {
    title: chart.x_label === "step" ? `${chart.title} by step` : chart.title,
    note: chart.x_label === "step" ? "" : `by ${chart.x_label}`,
    datasets: chart.curves.map(({ name, points }, index) => curve(name, points, index)),
    rules: [
      ...chart.marks.map((mark) => /** @type {Rule} */ ({ axis: "x", ...mark })),
      ...chart.levels.map((level) => /** @type {Rule} */ ({ axis: "y", ...level })),
    ],
    placeText: (x) => `${chart.x_label.split(" ")[0]} ${x}`,
  };
  // The summary of the changes is only the first of them.
  const [lead, points] = title === "Changed" ? ["", [summary, ...notes]] : [summary, notes];
  return section(
    title,
    (verdict || lead) && el("p", "", verdict && [stateBadge(verdict), " "], lead),
    points.length > 0 &&
      el(
        "ul",
        "",
        points.map((point) => el("li", "", point)),
      ),
    contrasts.map(contrastCard),
    plan && card(chartFigure(plan, signal)),
    timelines.length > 0 && card(timelineFigure(timelines)),
    tables.map(({ heads, numeric, rows }) =>
      card(
        table(
          rows,
          heads.map((head, column) => ({ head, numeric: numeric[column], cell: (row) => row[column] })),
        ),
      ),
    ),
  );
}

/** @param {string[]} warnings */
function warningsSection(warnings) {
  const items = warnings.map((warning) => el("li", "", prose(warning)));
  return items.length > 0 && section("Warnings", el("ul", "", items));
}
