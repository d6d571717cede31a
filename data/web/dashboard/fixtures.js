// The fixtures of a job, with the logs of their scripts.

/** @param {Api<"Job">} job */
function fixturesCard({ id, attempts, fixtures }) {
  if (!fixtures) return false;
  /** @param {{attempt: number, file: string}} log */
  const logLink = ({ attempt, file }) => [
    link(pageLink(`jobs/${id}`, { tab: "files", folder: `attempt-${attempt}`, file }), file),
    attempts > 1 && muted(` · attempt ${attempt}`),
  ];
  const list = table(fixtures, [
    { head: "Name", cell: ({ name, exclusive }) => [name, exclusive && muted(" · exclusive")] },
    { head: "Logs", cell: ({ logs }) => logs.map((log) => el("div", "", logLink(log))) },
  ]);
  return el("section", { class: "card", "aria-label": "Fixtures" }, el("h3", "", "Fixtures"), list);
}
