// The views of a static site, which are files, and which of the dashboard's links lead to one.

/** @type {Map<string, string>} */
const receivedViews = new Map();
const siteViews = new Set(globalThis.shakedownSite?.views);

/**
 * Each data file of a site calls this.
 * @param {string} key
 * @param {string} json
 */
function receiveView(key, json) {
  receivedViews.set(key, json);
}

/**
 * The key and its file's name are made as in src/service/views/site.cpp.
 * @param {string} path
 * @param {Query} query
 */
function siteView(path, query = {}) {
  const parameters = parametersOf(query);
  parameters.sort();
  const pairs = [...parameters].map(([name, value]) => `${name}=${value}`);
  const key = decodeURIComponent(path) + (pairs.length > 0 ? `?${pairs.join("&")}` : "");
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(key)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return { key, name: hash.toString(16).padStart(16, "0") };
}

/**
 * @param {string} path
 * @param {Query} query
 */
async function readSiteView(path, query) {
  const { key, name } = siteView(path, query);
  if (!receivedViews.has(key)) {
    const src = withQuery(`data/${name}.js`, { written: SITE?.time });
    await new Promise((done) => document.head.append(el("script", { src, load: done, error: done })));
  }
  const json = receivedViews.get(key);
  if (json === undefined) throw new ApiError(404, "this static site does not include it");
  return JSON.parse(json);
}

/**
 * A server has every page.
 * @param {string} href
 */
function leadsSomewhere(href) {
  if (!SITE || !href.startsWith("#/")) return true;
  const { path, query } = routeOf(href);
  /** @type {(view: string, ...names: string[]) => boolean} */
  const has = (view, ...names) =>
    siteViews.has(siteView(view, Object.fromEntries(names.map((name) => [name, query.get(name)]))).name);
  if (path.startsWith("targets") && !query.has("days")) query.set("days", "30");
  if (query.get("tab") === "programs") return has(`${path}/inspection`);
  return path === "" || has(path, "job", "metric", "hardware", "before", "after", "days");
}

/** @param {number} run */
function reportLink(run) {
  return SITE && link(`data/reports/${run}/report.html`, "report");
}
