// Tests against targets and stacks, with each job's last runs in its cell.

/** @typedef {Api<"Row"> & {state: string}} MatrixItem */

const OLD_AFTER_HOURS = 36;
const CELLS_DRAWN_AT_ONCE = 100;
const ROWS_IN_A_TURN = 20;

/**
 * Draws a screenful now, and another after each frame, so that the page shows before a long matrix is whole.
 * @param {Element} matrix
 * @param {(() => void)[]} drawers one for each row
 * @param {number} count
 */
function drawInTurns(matrix, drawers, count) {
  for (const draw of drawers.splice(0, count)) draw();
  if (drawers.length > 0)
    requestAnimationFrame(() => setTimeout(() => matrix.isConnected && drawInTurns(matrix, drawers, count)));
}

/**
 * The ticks are most of the page's elements, so beyond the first cells they wait until they come near the screen.
 * @param {Element} root what scrolls
 * @param {number} atOnce how many cells do not wait
 * @returns {(turns: Api<"Turn">[]) => HTMLElement}
 */
function ticksOnDemand(root, atOnce) {
  /** @type {Map<Element, Api<"Turn">[]>} */
  const waiting = new Map();
  /** @param {IntersectionObserverEntry[]} entries */
  function drawNear(entries) {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      target.replaceWith(historyTicks(waiting.get(target) ?? []));
    }
  }
  const watcher = new IntersectionObserver(drawNear, { root, rootMargin: "300px" });
  let cells = 0;
  return (turns) => {
    if (++cells <= atOnce) return historyTicks(turns);
    const room = el("span", "ticks");
    waiting.set(room, turns);
    watcher.observe(room);
    return room;
  };
}

/**
 * @param {MatrixItem} item
 * @param {HTMLElement} ticks
 */
function matrixCell({ job, state, time, failed_rerun: rerun }, ticks) {
  const { sign, tone } = lookOf(state);
  const old = hoursSince(time) > OLD_AFTER_HOURS && state !== "missed";
  const note = job.failure?.cause ?? (doubtsText(job.doubt_count) || (old && relativeTime(time)));
  const attributes = {
    href: pageLink(`jobs/${job.id}`),
    class: "verdict",
    tabindex: -1,
    "aria-label": `${job.name}: ${state}`,
  };
  const ahead = job.behind ? [" ", el("span", "ahead", `main is ${job.behind} ahead`)] : false;
  const commit = job.commit && el("div", "tested", el("code", "", job.commit.slice(0, 7)), ahead);
  return el(
    "div",
    `cell ${tone}`,
    el("a", attributes, `${sign} ${state}`, note && [" ", el("small", "", note)]),
    commit,
    rerun !== null && el("div", "ahead", jobLink(rerun, "a rerun did not pass")),
    ticks,
  );
}

/**
 * The axes that are not across the top.
 * @param {MatrixItem} item
 */
function otherAxes({ job }) {
  return axesOf(job.name).filter((axis) => !/^(stack|target)=/.test(axis));
}

/**
 * The matrix is one stop for the Tab key, and the arrows move within it.
 * @param {KeyboardEvent} event
 */
function moveInMatrix(event) {
  const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const from = /** @type {HTMLElement} */ (event.target).closest("td");
  if (!move || !from || event.altKey || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  const matrix = /** @type {HTMLElement} */ (event.currentTarget);
  const rows = [...matrix.querySelectorAll("tbody tr")].map((row) => [...row.querySelectorAll("td")]);
  let row = rows.findIndex((cells) => cells.includes(from));
  let column = rows[row].indexOf(from);
  for (;;) {
    row += move[0];
    column += move[1];
    const cell = rows[row]?.[column];
    if (!cell) return;
    const next = /** @type {HTMLElement | null} */ (cell.querySelector(".verdict"));
    if (!next) continue;
    for (const stop of matrix.querySelectorAll('[tabindex="0"]')) stop.setAttribute("tabindex", "-1");
    next.tabIndex = 0;
    return next.focus();
  }
}

/** @param {MatrixItem[]} items */
function testMatrix(items) {
  const byTarget = groupBy(items, ({ job }) => job.target);
  const targets = distinct([...byTarget.keys()]).map((name) => ({
    name,
    stacks: distinct((byTarget.get(name) ?? []).map(({ job }) => job.stack)),
  }));
  const columns = targets.flatMap(({ name, stacks }) => stacks.map((stack) => ({ target: name, stack })));
  const head = el(
    "thead",
    "",
    el(
      "tr",
      "",
      el("td", { colspan: 2, rowspan: 2 }),
      targets.map(({ name, stacks }) => el("th", { scope: "colgroup", colspan: stacks.length }, targetLink(name))),
    ),
    el(
      "tr",
      "",
      columns.map(({ stack }) => el("th", { scope: "col" }, stack)),
    ),
  );

  const frame = el("div", "scroll matrix-frame");
  // One that replaces another is drawn whole, so that it keeps its place and its focus, and does not flicker.
  const gradual = items.length > CELLS_DRAWN_AT_ONCE && !inPage(".matrix");
  const ticksOf = ticksOnDemand(frame, gradual ? 0 : CELLS_DRAWN_AT_ONCE);
  const byTest = groupBy(items, ({ job }) => job.test);
  const matrix = el("table", { class: "matrix", keydown: moveInMatrix }, head);
  const rowDrawers = distinct([...byTest.keys()]).flatMap((test) => {
    const body = matrix.appendChild(el("tbody"));
    const byAxes = groupBy(byTest.get(test) ?? [], (item) => otherAxes(item).join(" "));
    return distinct([...byAxes.keys()]).map((axes, index) => () => {
      const cells = columns.map(({ target, stack }) => {
        const here = (byAxes.get(axes) ?? []).filter(({ job }) => job.target === target && job.stack === stack);
        return el(
          "td",
          { "data-head": columns.length > 1 && `${target} · ${stack}` },
          here.map((item) => matrixCell(item, ticksOf(item.recent))),
        );
      });
      const name = index === 0 && el("th", { scope: "rowgroup", class: "test", rowspan: byAxes.size }, test);
      const variant = el("th", { scope: "row", class: "axis" }, axes);
      body.append(el("tr", "", name && breakingLongWords(name), breakingLongWords(variant), cells));
    });
  });
  drawInTurns(matrix, rowDrawers, gradual ? ROWS_IN_A_TURN : Infinity);
  matrix.querySelector(".verdict")?.setAttribute("tabindex", "0");
  const seen = distinct(items.flatMap(({ recent }) => recent.map(({ state }) => state)));
  const key = seen
    .sort((left, right) => urgencyOf(left) - urgencyOf(right))
    .map((state) => el("li", "", tick({ state, text: state }, false), ` ${state}`));
  frame.append(matrix);
  return card(frame, el("ul", "legend", el("li", "muted", "Last runs, oldest first:"), key));
}
