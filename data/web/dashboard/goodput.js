// Where a job's time went: one bar from its first submission to its end, and the parts that it adds up from.

/** @type {[Api<"TimeUse">, string][]} */
const TIME_USES = [
  ["progress", "progress"],
  ["queueing", "queueing"],
  ["start_up", "start-up"],
  ["compiling", "compiling"],
  ["saving", "saving"],
  ["restoring", "restoring"],
  ["lost_steps", "lost steps"],
  ["other", "other"],
];

/** @param {Api<"Job">} job */
function goodputCard({ goodput }) {
  const { spans, parts, seconds: total, restarts, steps_lost: lost = 0 } = goodput ?? {};
  if (!spans || !parts || !total) return false;
  const share = (/** @type {number} */ seconds) => `${((100 * seconds) / total).toFixed(1)}%`;
  const labels = new Map(TIME_USES);
  let end = 0;
  const pieces = spans.map(({ part, seconds }) => {
    const title = `${labels.get(part)} for ${durationText(seconds)}, from ${durationText(end)}`;
    const piece = el("i", { class: `use-${part}`, title });
    piece.style.width = `${(100 * seconds) / total}%`;
    end += seconds;
    return piece;
  });
  const legend = TIME_USES.filter(([use]) => parts[use] >= total / 2000).map(([use, label]) =>
    el(
      "li",
      "",
      el("i", `use-${use}`),
      `${label} `,
      el("b", "", share(parts[use])),
      muted(` ${durationText(parts[use])}`),
    ),
  );
  const losses = restarts ? `; ${countOf(restarts, "restart")} lost ${countOf(lost, "step")}` : "";
  return el(
    "section",
    { class: "card", "aria-label": "Goodput" },
    el(
      "h3",
      "",
      "Goodput",
      muted(` · ${share(parts.progress)} of ${durationText(total)} made lasting progress${losses}`),
    ),
    el("div", { class: "time-bar", role: "img", "aria-label": "The job's time, from left to right" }, pieces),
    el("ul", "time-parts", legend),
  );
}
