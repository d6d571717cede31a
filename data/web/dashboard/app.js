// Shows the page that the address names, and keeps it up to date.

/** @type {Map<string, Page<any>>} */
const PAGES = new Map(
  Object.entries({
    "": overviewPage,
    runs: runsPage,
    "runs/ID": runPage,
    "jobs/ID": jobPage,
    history: historyPage,
    diff: diffPage,
    targets: targetsPage,
    "targets/ID": targetPage,
  }),
);

/** @type {{path: string, page: Page<any>, data: unknown, text: string, time: string} | null} */
let onScreen = null;
let drawing = new AbortController();
/** @type {Visit["kept"]} */
let kept = new Map();
let loads = 0;
let refreshTimer = 0;
const scriptsLoaded = new Promise((done) => document.addEventListener("DOMContentLoaded", done));

/**
 * Redrawing replaces the elements, so the one that had the focus is found again by its key or its address.
 * @param {() => void} redraw
 */
function keepingFocus(redraw) {
  const keyOf = (/** @type {Element} */ element) =>
    element.getAttribute("data-key") ?? (element.matches("nav a") ? element.textContent : element.getAttribute("href"));
  const before = document.activeElement;
  const key = before && keyOf(before);
  const alike = () =>
    [...document.querySelectorAll("main :is(a, [data-key])")].filter((element) => keyOf(element) === key);
  const place = before && key ? alike().indexOf(before) : -1;
  const unfolded = [...document.querySelectorAll("main details[id][open]")].map(({ id }) => id);
  redraw();
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  if (place < 0 || before === document.activeElement) return;
  const after = /** @type {HTMLElement | undefined} */ (alike()[place] ?? alike()[0]);
  after?.focus({ preventScroll: true });
  if (before instanceof HTMLInputElement && after instanceof HTMLInputElement && before.type === "search") {
    after.value = before.value;
    after.setSelectionRange(before.selectionStart, before.selectionEnd);
    after.dispatchEvent(new Event("input"));
  }
}

/** @returns {Visit} */
function currentVisit() {
  const { path, query } = currentRoute();
  return { id: decodeURIComponent(path.split("/")[1] ?? ""), query, signal: drawing.signal, kept };
}

function takeDown() {
  drawing.abort();
  drawing = new AbortController();
}

function redrawPage() {
  if (!onScreen || onScreen.path !== currentRoute().path) return;
  const { page, data } = onScreen;
  const main = pagePart("main");
  // Parts that arrive later must not let the page shrink, and so scroll, meanwhile.
  main.style.minHeight = scrollY > 0 ? `${scrollY + innerHeight - main.offsetTop}px` : "";
  takeDown();
  const { scrollLeft = 0, scrollTop = 0 } = inPage(".matrix-frame") ?? {};
  // An element that is kept still forgets how far it was scrolled.
  const places = [...main.querySelectorAll(".log, .matches > div")].map((part) => ({ part, top: part.scrollTop }));
  keepingFocus(() => fill(main, page.draw(data, currentVisit())));
  for (const { part, top } of places) part.scrollTop = top;
  if (scrollLeft || scrollTop) inPage(".matrix-frame")?.scrollTo(scrollLeft, scrollTop);
  document.title = `${page.title(data)} · Shakedown`;
  for (const entry of document.querySelectorAll("[data-section]"))
    entry.setAttribute("aria-current", String(entry.getAttribute("data-section") === page.section));
}

/** @param {unknown} error */
function showFailure(error) {
  onScreen = null;
  kept = new Map();
  takeDown();
  document.title = "Shakedown";
  const retry = !SITE && button("Try again", () => loadPage(true));
  fill(
    pagePart("main"),
    heading("This page cannot be shown", []),
    el("p", { role: "alert" }, prose(errorText(error)), "."),
    retry,
  );
}

/** @param {boolean} moved whether the address has changed, rather than time passed */
async function loadPage(moved) {
  const load = ++loads;
  const { path } = currentRoute();
  const page = PAGES.get(path.replace(/\/.+/, "/ID"));
  const main = pagePart("main");
  clearTimeout(refreshTimer);
  if (moved) main.setAttribute("aria-busy", "true");
  try {
    if (!page) throw new Error("there is no such page");
    const [data] = await Promise.all([page.load(currentVisit()), scriptsLoaded]);
    if (load !== loads) return;
    const [last, text] = [onScreen, JSON.stringify(data)];
    onScreen = { path, page, data, text, time: new Date().toISOString() };
    if (last?.path !== path) scrollTo(0, 0);
    if (moved) kept = new Map();
    if (moved || last?.text !== text) redrawPage();
    if (last && last.path !== path) main.focus({ preventScroll: true });
    fill(pagePart("#connection"));
  } catch (error) {
    if (load !== loads) return;
    // An old page that looks current could show green while all is red.
    if (moved || !onScreen) showFailure(error);
    else
      fill(
        pagePart("#connection"),
        notice("warning", `! ${errorText(error)}.`, `This page is as of ${momentText(onScreen.time)}.`),
      );
  }
  main.removeAttribute("aria-busy");
  const seconds = !SITE && onScreen?.page.refreshSeconds?.(onScreen.data);
  if (seconds) refreshTimer = setTimeout(() => document.hidden || refreshPage(), seconds * 1000);
}

function refreshPage() {
  // One that overtakes a move has to finish it.
  return loadPage(pagePart("main").hasAttribute("aria-busy"));
}

function start() {
  document.documentElement.style.colorScheme = keptTheme();
  pagePart("#theme").addEventListener("click", switchTheme);
  pagePart("#keys").addEventListener("click", showShortcuts);
  if (SITE) fill(pagePart("#freshness"), "Static site, written ", relativeTime(SITE.time));
  else offerSignOut();
  listenForKeys();
  addEventListener("hashchange", () => loadPage(true));
  document.addEventListener(
    "visibilitychange",
    () => document.hidden || SITE || !onScreen?.page.refreshSeconds || refreshPage(),
  );
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawPage);
  setInterval(() => {
    for (const time of document.querySelectorAll("time")) time.textContent = relativeText(time.dateTime);
  }, 60e3);
  loadPage(true);
}

start();
