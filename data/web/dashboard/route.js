// The address after the #, which holds the page and all its choices, so that any view can be linked to.

/** @typedef {Record<string, string | number | null | undefined>} Query */

/**
 * What a page is given. `signal` fires when what it drew is taken down. `kept` lasts until the reader goes elsewhere.
 * @typedef {{id: string, query: URLSearchParams, signal: AbortSignal, kept: Map<string, any>}} Visit
 */

/**
 * @template Data
 * @typedef {object} Page
 * @property {string} section The entry of the top bar that it belongs to
 * @property {(visit: Visit) => Promise<Data>} load
 * @property {(data: Data) => string} title
 * @property {(data: Data, visit: Visit) => Child} draw
 * @property {(data: Data) => number} [refreshSeconds] How soon to load it again; 0 for never
 */

/**
 * What must outlive a refresh of the page, such as a log that is being read.
 * @template Part
 * @param {Visit} visit
 * @param {string} name
 * @param {() => Part} make
 * @returns {Part}
 */
function keep({ kept }, name, make) {
  if (!kept.has(name)) kept.set(name, make());
  return kept.get(name);
}

function currentRoute() {
  return routeOf(location.hash);
}

/** @param {string} hash */
function routeOf(hash) {
  const address = hash.replace(/^#\/?/, "");
  const mark = address.includes("?") ? address.indexOf("?") : address.length;
  return { path: address.slice(0, mark), query: new URLSearchParams(address.slice(mark + 1)) };
}

/**
 * Empty values are left out.
 * @param {Query} query
 */
function parametersOf(query) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value || value === 0) parameters.set(name, String(value));
  }
  return parameters;
}

/**
 * @param {string} path
 * @param {Query} query
 */
function withQuery(path, query) {
  const text = parametersOf(query).toString();
  return text ? `${path}?${text}` : path;
}

/**
 * @param {string} path
 * @param {Query} query
 */
function pageLink(path, query = {}) {
  return withQuery(`#/${path}`, query);
}

/**
 * This page, with some choices changed.
 * @param {Query} changes
 */
function samePage(changes) {
  const { path, query } = currentRoute();
  return pageLink(path, { ...Object.fromEntries(query), ...changes });
}

/**
 * Keeps a choice in the address. The caller redraws what depends on it.
 * @param {Query} changes
 */
function rememberChoice(changes) {
  history.replaceState(null, "", samePage(changes));
}

/**
 * @param {number} id
 * @param {Child} text
 */
function jobLink(id, text = `job ${id}`) {
  return link(pageLink(`jobs/${id}`), text);
}

/** @param {number | string} id */
function runLink(id) {
  return link(pageLink(`runs/${id}`), `run ${id}`);
}

/** @param {string} name */
function targetLink(name) {
  return link(pageLink(`targets/${encodeURIComponent(name)}`), name);
}

/**
 * @param {number} before
 * @param {number} after
 * @param {string} text
 */
function diffLink(before, after, text) {
  const href = pageLink("diff", { before, after });
  return leadsSomewhere(href) ? link(href, text) : el("code", { title: text }, `shakedown diff ${before} ${after}`);
}
