// The search of a whole log, which goes on as the log grows.

const MOST_MATCHES = 200;

/**
 * Finds the text in either case, in any script.
 * @param {string} wanted
 */
function searchPattern(wanted) {
  return new RegExp(`(${wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "iu");
}

/**
 * @param {string} text
 * @param {string} wanted
 * @returns {Child}
 */
function withMatches(text, wanted) {
  if (!wanted) return text;
  return text.split(searchPattern(wanted)).map((part, index) => (index % 2 ? el("mark", "", part) : part));
}

class LogSearch {
  /**
   * @param {LogView} view
   * @param {string} wanted
   */
  constructor(view, wanted) {
    this.view = view;
    this.wanted = wanted;
    /** @type {number[]} of the matches */
    this.offsets = [];
    /** @type {Api<"LogPlace">} */
    this.next = { offset: 0, number: 1 };
    this.busy = false;
    this.summary = el("p", { class: "muted", role: "status" }, "Searching");
    this.list = el("div", { hidden: true });
    this.element = el("div", "matches", wanted && [this.summary, this.list]);
  }

  /** @param {LogLine} line */
  add({ offset, number, text }) {
    // A line that had no end yet comes again.
    if (offset <= (this.offsets.at(-1) ?? -1) || this.offsets.push(offset) > MOST_MATCHES) return;
    const click = () => {
      rememberChoice({ line: number });
      return this.view.guard(this.view.jump({ around: offset, number }, (line) => line.offset <= offset));
    };
    this.list.append(el("button", { type: "button", click }, muted(number ?? ""), withMatches(text, this.wanted)));
    this.list.hidden = false;
  }

  async searchServer() {
    const { view, wanted: text } = this;
    for (let done = false; !done && this.offsets.length <= MOST_MATCHES && view.searching === this && view.isOpen(); ) {
      const { offset: from, number } = this.next;
      /** @type {LogWindow} */
      const part = await getView(`${view.path}/search`, { ...view.which, text, from, number });
      for (const line of part.lines) this.add(line);
      [this.next, done] = [part.next, part.at_end];
      if (!done) fill(this.summary, `Searching, at ${bytesText(part.next.offset)} of ${bytesText(part.size)}`);
    }
  }

  /** Searches what it has not seen yet. */
  async goOn() {
    if (!this.wanted || this.busy) return;
    const pattern = searchPattern(this.wanted);
    if (SITE) {
      for (const line of this.view.lines.filter(({ text }) => pattern.test(text))) this.add(line);
    } else {
      this.busy = true;
      await this.searchServer().finally(() => {
        this.busy = false;
      });
    }
    const count = this.offsets.length;
    const found = count > MOST_MATCHES ? `Over ${MOST_MATCHES} matching lines` : countOf(count, "matching line");
    const where = this.view.box.querySelector(".gap") ? " in the parts that this site includes" : "";
    this.summary.textContent = found + where + (count > MOST_MATCHES ? "; these are the first" : "");
  }
}
