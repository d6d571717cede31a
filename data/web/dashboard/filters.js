// Narrows a list of jobs by name, state, stack, target, owner and tag. The choices are kept in the address.

/** @typedef {{job: Api<"JobSummary">, state: string}} Listed */

/** @type {Record<string, (job: Api<"JobSummary">) => (string | null)[]>} */
const FACETS = {
  stack: (job) => [job.stack],
  target: (job) => [job.target],
  owner: (job) => [job.owner],
  tag: (job) => job.tags,
};

/**
 * @param {Api<"JobSummary">} job
 * @param {URLSearchParams} query
 */
function fitsFilters(job, query) {
  const text = `${job.name} ${job.failure?.cause ?? ""}`.toLowerCase();
  const words = (query.get("q") ?? "").toLowerCase().split(/\s+/);
  return (
    words.every((word) => text.includes(word)) &&
    Object.entries(FACETS).every(([name, valuesOf]) => !query.get(name) || valuesOf(job).includes(query.get(name)))
  );
}

/** @param {{state: string}[]} items */
function countStates(items) {
  return Object.fromEntries([...groupBy(items, (item) => item.state)].map(([state, all]) => [state, all.length]));
}

/**
 * The filters, and under them what `draw` makes of the items that are left.
 * @template {Listed} Item
 * @param {Item[]} items
 * @param {(shown: Item[]) => Child} draw
 * @param {(fitting: Item[], shown: Item[]) => void} [sumUp] `fitting` are of any state, as the state's chips count them
 */
function filtered(items, draw, sumUp) {
  const chips = el("div", { class: "chips", role: "group", "aria-label": "State" });
  const results = el("div");
  const chosen = (/** @type {string} */ name) => currentRoute().query.get(name) ?? "";

  /** @param {Query} changes */
  function choose(changes) {
    rememberChoice(changes);
    keepingFocus(update);
  }

  function update() {
    const { path, query } = currentRoute();
    const fitting = items.filter(({ job }) => fitsFilters(job, query));
    const state = chosen("state");
    const counts = { ...(state ? { [state]: 0 } : {}), ...countStates(fitting) };
    const shown = fitting.filter((item) => !state || item.state === state);
    sumUp?.(fitting, shown);
    const chip = (/** @type {string} */ each) => {
      const click = () => choose({ state: each === state ? "" : each });
      const attributes = {
        type: "button",
        class: "chip",
        "aria-pressed": String(each === state),
        "data-key": each,
        click,
      };
      return el("button", attributes, stateBadge(each, `${counts[each]} ${each}`));
    };
    const hidden = items.length - shown.length;
    fill(
      chips,
      statesIn(counts).map(chip),
      hidden > 0 && muted(`${hidden} hidden by filters. `, link(pageLink(path), "Show all")),
    );
    fill(results, shown.length > 0 ? draw(shown) : el("p", "empty", "No job fits these filters."));
  }

  const menus = Object.entries(FACETS).map(([name, valuesOf]) => {
    const values = distinct([...items.flatMap(({ job }) => valuesOf(job)), chosen(name) || null]);
    const options = values.map((value) => el("option", { value, selected: value === chosen(name) }, value));
    const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => choose({ [name]: target.value });
    const menu = el(
      "select",
      { "aria-label": name, "data-key": name, change },
      el("option", { value: "" }, `Any ${name}`),
      options,
    );
    return values.length > 0 && menu;
  });
  const search = searchBox("Filter by name or cause", chosen("q"), (q) => choose({ q }));
  update();
  return [el("div", "filters", chips, el("div", "buttons", search, menus)), results];
}

/**
 * The key / leads to it.
 * @param {string} label
 * @param {string} value
 * @param {(text: string) => void} onChange
 */
function searchBox(label, value, onChange) {
  let timer = 0;
  const input = () => {
    clearTimeout(timer);
    timer = setTimeout(() => box.isConnected && onChange(box.value), 150);
  };
  const box = el("input", { type: "search", value, placeholder: label, "aria-label": label, "data-key": label, input });
  return box;
}
