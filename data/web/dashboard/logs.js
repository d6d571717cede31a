// A window on a host's log, or on any text file of a job. It moves either way, and follows a log while that grows.

/** @typedef {Api<"LogWindow">} LogWindow */
/** @typedef {Api<"LogLine">} LogLine */

const MOST_LOG_LINES = 4000;
const FOLLOW_MILLISECONDS = 1000;

class LogView {
  /**
   * @param {number} job
   * @param {{path: string, attempt?: number, host?: number}} file with a host, a log that may not be there yet
   * @param {Visit} visit
   */
  constructor(job, file, visit) {
    this.path = `jobs/${job}/log`;
    this.file = file;
    /** @type {Query} */
    this.which = SITE || file.host === undefined ? { path: file.path } : { attempt: file.attempt, host: file.host };
    this.download = apiUrl(`jobs/${job}/file`, { path: file.path });
    this.isOpen = () => currentVisit().kept === visit.kept;
    /** @type {Set<number>} */
    this.cited = new Set();
    this.live = false;
    // Each jump gets a number, so that a late reply to an earlier one is dropped.
    this.jumps = 0;
    // Where a jump to a line left it. That may be the end too, but the reader has not asked to follow.
    this.restingAt = -1;
    /** @type {(LogLine & {element: HTMLElement})[]} */
    this.lines = [];
    /** @type {Api<"LogPlace">} */
    this.next = { offset: 0, number: 1 };
    const label = file.host === undefined ? file.path : `Log of host ${file.host}`;
    this.box = el("pre", { class: "log", tabindex: 0, role: "region", "aria-label": label, "data-key": "log" });
    this.status = el("span", { class: "muted", role: "status" });
    this.searching = new LogSearch(this, "");
    this.earlier = button("Earlier lines", () => this.guard(this.extendUp()));
    this.later = button("Later lines", () => this.guard(this.extendDown()));
    this.earlier.hidden = this.later.hidden = true;
  }

  /** @param {Promise<unknown>} work */
  async guard(work) {
    await work.catch((error) => fill(this.status, errorText(error)));
  }

  /**
   * @param {LogWindow} part
   * @returns {boolean} whether there are lines to show
   */
  describe(part) {
    const shown = part.is_text || this.file.path.endsWith(".log");
    const size = part.exists ? bytesText(part.size) : "This host has written no log";
    fill(this.status, size, this.live && " · live", !shown && " · not text");
    this.box.hidden = !shown;
    return shown;
  }

  /**
   * @param {Query} place
   * @returns {Promise<LogWindow>}
   */
  async read(place) {
    const part = await getView(this.path, { ...this.which, ...place });
    return this.describe(part) ? part : { ...part, lines: [], at_end: true };
  }

  /** @param {LogLine} line */
  shown(line) {
    const attributes = { "data-n": line.number ?? "", class: this.cited.has(line.number ?? 0) && "cited" };
    return { ...line, element: el("span", attributes, withMatches(line.text, this.searching.wanted)) };
  }

  /** @param {Set<number>} numbers */
  cite(numbers) {
    this.cited = numbers;
    for (const { element, number } of this.lines) element.classList.toggle("cited", numbers.has(number ?? 0));
  }

  /** @param {LogWindow} part */
  append(part) {
    // A line that had no end yet comes again.
    while ((this.lines.at(-1)?.offset ?? -1) >= part.start.offset) this.lines.pop()?.element.remove();
    for (const line of part.lines.map((each) => this.shown(each))) {
      this.lines.push(line);
      this.box.append(line.element);
    }
    this.next = part.next;
    if (SITE) return;
    const dropped = this.lines.splice(0, Math.max(0, this.lines.length - MOST_LOG_LINES));
    if (dropped.length > 0) {
      const top = this.box.scrollTop - (this.lines[0].element.offsetTop - dropped[0].element.offsetTop);
      for (const { element } of dropped) element.remove();
      this.box.scrollTop = top;
    }
    this.earlier.hidden = !this.lines[0]?.offset;
    this.later.hidden = part.at_end;
  }

  /** @returns {Promise<LogWindow | null>} what comes after the last line, unless that is nothing new */
  async readOn() {
    const [jump, from] = [this.jumps, this.next];
    const part = await this.read({ from: from.offset, number: from.number });
    // Redrawing a line that has not grown would drop the reader's selection.
    const same =
      part.at_end &&
      part.lines.length === 1 &&
      part.next.offset === from.offset &&
      part.lines[0].text === this.lines.at(-1)?.text;
    return jump === this.jumps && from === this.next && !same ? part : null;
  }

  async extendDown() {
    const part = await this.readOn();
    if (part) this.append(part);
  }

  async extendUp() {
    const [first] = this.lines;
    const part = await this.read({ before: first.offset, number: first.number });
    if (first !== this.lines[0]) return;
    const added = part.lines.map((line) => this.shown(line));
    this.box.prepend(...added.map(({ element }) => element));
    this.lines.unshift(...added);
    const dropped = this.lines.splice(MOST_LOG_LINES);
    for (const { element } of dropped) element.remove();
    if (dropped.length > 0) {
      this.next = dropped[0];
      this.later.hidden = false;
    }
    this.earlier.hidden = part.start.offset === 0;
    this.box.scrollTop = first.element.offsetTop - this.box.clientHeight / 2;
  }

  /** A static site has only parts of a large log. */
  async loadExcerpt() {
    /** @type {LogWindow[]} */
    const parts = await getView(this.path, this.which);
    this.describe(parts[0]);
    for (const part of parts) {
      const skipped = part.start.offset - this.next.offset;
      if (skipped > 0) this.box.append(el("span", "gap", `${bytesText(skipped)} that this site does not include`));
      this.append(part);
    }
  }

  /**
   * @param {Query} place as the API takes it; none is the end
   * @param {(line: LogLine) => boolean} [isTarget]
   */
  async jump(place, isTarget) {
    const jump = ++this.jumps;
    if (!SITE) {
      if (place.line) fill(this.status, `Finding line ${place.line}…`);
      const part = await this.read(place);
      if (jump !== this.jumps) return;
      this.lines = [];
      fill(this.box);
      this.append(part);
    } else if (this.lines.length === 0) {
      await this.loadExcerpt();
    }
    const { box } = this;
    box.querySelector(".target")?.classList.remove("target");
    const target = isTarget && this.lines.filter(isTarget).at(-1)?.element;
    target?.classList.add("target");
    box.scrollTop = target ? target.offsetTop - box.clientHeight / 3 : "from" in place ? 0 : box.scrollHeight;
    this.restingAt = target || "from" in place ? box.scrollTop : -1;
  }

  /** Moves only for a reader who is at the end when the new lines come. */
  async catchUp() {
    const part = await this.readOn();
    if (!part) return;
    const { scrollHeight, scrollTop, clientHeight } = this.box;
    const following = scrollHeight - scrollTop - clientHeight < 8 && scrollTop !== this.restingAt;
    if (following && !part.at_end) return this.jump({});
    if (following || this.lines.length + part.lines.length <= MOST_LOG_LINES) this.append(part);
    else this.later.hidden = false;
    if (following) this.box.scrollTop = this.box.scrollHeight;
  }

  /** Looks once more after the log has ended. */
  async follow() {
    for (let live = this.live; live; ) {
      await new Promise((done) => setTimeout(done, FOLLOW_MILLISECONDS));
      if (!this.isOpen()) return;
      if (document.hidden) continue;
      live = this.live;
      if (this.later.hidden) await this.guard(this.catchUp());
      this.guard(this.searching.goOn());
    }
  }

  /** @param {string} wanted */
  async search(wanted) {
    if (wanted === this.searching.wanted) return;
    const old = this.searching;
    this.searching = new LogSearch(this, wanted);
    old.element.replaceWith(this.searching.element);
    for (const { element, text } of this.lines) fill(element, withMatches(text, wanted));
    await this.searching.goOn();
  }

  /**
   * @param {number} line 0 for `otherwise`
   * @param {Query} otherwise
   * @param {boolean} reveal whether the page is to scroll to it
   */
  async open(line, otherwise, reveal) {
    await this.guard(line ? this.jump({ line }, ({ number }) => number === line) : this.jump(otherwise));
    if (reveal && this.isOpen()) this.box.scrollIntoView({ block: "nearest" });
    this.follow();
    await this.guard(this.search(currentRoute().query.get("find") ?? ""));
  }

  /** @param {...Child} choices of what to show */
  draw(...choices) {
    const search = searchBox("Search this log", currentRoute().query.get("find") ?? "", (find) => {
      rememberChoice({ find });
      this.guard(this.search(find));
    });
    const controls = [
      search,
      button("Start", () => this.guard(this.jump({ from: 0 }))),
      button("End", () => this.guard(this.jump({}))),
      !SITE && link(this.download, "Download"),
    ];
    const bar = el("div", "filters", el("div", "buttons", choices, this.status), el("div", "buttons", controls));
    return [bar, this.searching.element, this.earlier, this.box, this.later];
  }
}
