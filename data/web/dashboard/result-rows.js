// Result rows, such as accuracy[task=mmlu], as the tables that they came from.

/**
 * Nothing for a metric that is no row. As row_start() in src/model/metric_kinds.h.
 * @param {string} name
 */
function rowOf(name) {
  const open = name.includes("=") && name.endsWith("]") ? name.lastIndexOf("[", name.indexOf("=")) : -1;
  if (open < 0) return null;
  const parts = axesOf(name.slice(open)).map((part) => part.split(/=(.*)/s));
  const values = parts.map(([, value]) => value.replace(/^"([^\\]*)"$/, "$1"));
  return { kind: name.slice(0, open), row: name.slice(open), dimensions: parts.map(([axis]) => axis), values };
}

/**
 * @param {Api<"Job">} job
 * @param {string} name
 */
function resultCell(job, name) {
  const metric = job.metrics[name];
  if (!metric) return null;
  const notes = [metric.shift, metric.expected && `expected ${metric.expected}`].filter(Boolean).join(", ");
  const value = metricLink(job, name, el("strong", "", metric.text));
  return [value, findingBadge(metric), notes && el("small", "muted below", notes)];
}

/**
 * A table for each set of dimensions, with a column for each metric. Rows at fault come first.
 * @param {Api<"Job">} job
 * @param {string[]} names
 */
function resultTables(job, names) {
  const cells = names.flatMap((name) => rowOf(name) ?? []);
  return [...groupBy(cells, ({ dimensions }) => dimensions.join(", "))].map(([title, all]) => {
    /** @param {typeof all} row */
    const atFault = (row) => Number(row.some(({ kind, row: name }) => job.metrics[kind + name].finding));
    const rows = [...groupBy(all, ({ row }) => row).values()].sort((left, right) => atFault(right) - atFault(left));
    /** @type {Column<typeof all>[]} */
    const columns = all[0].dimensions.map((head, index) => ({ head, cell: ([first]) => first.values[index] }));
    for (const head of new Set(all.map(({ kind }) => kind)))
      columns.push({ head, cell: ([first]) => resultCell(job, head + first.row), numeric: true });
    const { source } = job.metrics[all[0].kind + all[0].row];
    const heading = el("h3", "", `Results by ${title}`, source.file && muted(" · ", citationLink(job, source)));
    return el("section", { class: "card", "aria-label": `Results by ${title}` }, heading, table(rows, columns, 30));
  });
}
