// Builds elements. Strings only ever become text nodes, so nothing from a log or a name can become markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child === false || child === null || child === undefined) return [];
  return [typeof child === "number" ? String(child) : child];
}

/**
 * @param {Element} parent
 * @param {...Child} children
 */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const node of nodesOf(children)) parent.append(node);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes A string is the class. A function listens for the event of that name.
 * @param {...Child} children
 */
function el(tag, attributes = "", ...children) {
  const element = document.createElement(tag);
  if (typeof attributes === "string") {
    if (attributes) element.className = attributes;
  } else {
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") element.addEventListener(name, value);
      else if (value || value === 0 || value === "") element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  if (SITE && tag === "a" && !leadsSomewhere(element.getAttribute("href") ?? "")) {
    element.removeAttribute("href");
    element.title = [element.title, "not in this static site"].filter(Boolean).join(": ");
  }
  for (const node of nodesOf(children)) element.append(node);
  return element;
}

/** @param {string} selector of an element that index.html has */
function pagePart(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {string} href
 * @param {...Child} children
 */
function link(href, ...children) {
  return el("a", { href }, children);
}

/**
 * @param {string} text
 * @param {() => unknown} click
 */
function button(text, click) {
  return el("button", { type: "button", click, "data-key": text }, text);
}

/** @param {...Child} children */
function muted(...children) {
  return el("span", "muted", children);
}

/**
 * Those of the items that are there, with the separator between them.
 * @param {Child[]} items
 * @returns {Child[]}
 */
function separated(items, separator = " · ") {
  return items.filter(Boolean).map((item, index) => [index > 0 && separator, item]);
}

/**
 * Labels beside their values. Those with no value are left out.
 * @param {[string, Child][]} list
 */
function facts(list) {
  const known = list.filter(([, value]) => nodesOf(value).some(Boolean));
  return el(
    "dl",
    "",
    known.map(([label, value]) => [el("dt", "", label), el("dd", "", value)]),
  );
}

/**
 * @template Row
 * @typedef {{head: string, cell: (row: Row) => Child, numeric?: boolean}} Column
 */

/**
 * Shows the first rows, and a button for more.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 */
function table(rows, columns, atFirst = 200) {
  const classOf = (/** @type {Column<Row>} */ column) => (column.numeric ? "number" : "");
  /** @type {(column: Column<Row>, row: Row) => HTMLElement} */
  const cellOf = (column, row) => {
    const cell = el("td", classOf(column), column.cell(row));
    const text = cell.textContent ?? "";
    cell.normalize();
    // For a phone, where the heads stand beside the values.
    if (text && !text.toLowerCase().startsWith(`${column.head.toLowerCase()} `)) cell.dataset.head = column.head;
    return breakingLongWords(cell);
  };
  const body = el("tbody");
  const more = button("", () => show(1000));
  /** @param {number} count */
  function show(count) {
    for (const row of rows.slice(body.rows.length, body.rows.length + count)) {
      body.append(
        el(
          "tr",
          "",
          columns.map((column) => cellOf(column, row)),
        ),
      );
    }
    more.textContent = `Show more (${rows.length - body.rows.length} left)`;
    more.hidden = body.rows.length === rows.length;
  }
  show(atFirst);
  const heads = columns.map((column) => el("th", { scope: "col", class: classOf(column) }, column.head));
  return el(
    "div",
    "scroll",
    el("table", columns.length > 2 ? "list stacks" : "list", el("thead", "", el("tr", "", heads)), body),
    more,
  );
}

/**
 * Only a very long word may be broken, since it would push the other columns off the screen.
 * @param {HTMLElement} cell
 */
function breakingLongWords(cell) {
  if (/\S{25}/.test(cell.textContent ?? "")) cell.classList.add("long");
  return cell;
}

/**
 * @param {string} title
 * @param {...Child} children
 */
function section(title, ...children) {
  return el("section", { "aria-label": title }, el("h2", "", title), children);
}

/** @param {...Child} children */
function card(...children) {
  return el("div", "card", children);
}

/**
 * A page's title, what there is to know of it in a line, and its buttons.
 * @param {Child} title
 * @param {Child[]} details
 * @param {...Child} buttons
 */
function heading(title, details, ...buttons) {
  const text = el("div", "", el("h1", "", title), el("p", "muted", separated(details)));
  return el("div", "heading", text, el("div", "buttons", buttons));
}

/**
 * Links of which one is the current one.
 * @param {string} name
 * @param {{text: Child, href: string, current: boolean}[]} items
 */
function tabs(name, items, look = "tabs") {
  const links = items.map(({ text, href, current }) => el("a", { href, "aria-current": current && "true" }, text));
  return el("nav", { class: look, "aria-label": name }, links);
}

/**
 * Pills for a few, and a menu for more.
 * @param {string} name
 * @param {{text: string, href: string, current: boolean}[]} items
 */
function choice(name, items, mostPills = 8) {
  if (items.length <= mostPills) return tabs(name, items, "pills");
  const options = items.map(({ text, href, current }) =>
    el("option", { value: href, selected: current, disabled: !leadsSomewhere(href) }, text),
  );
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => location.assign(target.value);
  return el("select", { "aria-label": name, "data-key": name, change }, options);
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/** @param {(string | null)[]} values */
function distinct(values) {
  return [...new Set(values)].filter((value) => value !== null).sort(naturalOrder);
}
