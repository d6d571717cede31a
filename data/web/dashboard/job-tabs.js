// The lower half of a job's page, but for the logs and metrics: programs, test cases, files, and what it ran on.

/**
 * @param {Api<"Job">} job
 * @param {Visit} visit
 * @returns {Child}
 */
function programsTab(job, visit) {
  /** @type {Promise<Api<"Inspection">>} */
  const inspection = keep(visit, "inspection", () => getView(`jobs/${job.id}/inspection`));
  const body = el("div");
  inspection.then(
    ({ sections, warnings }) =>
      visit.signal.aborted ||
      fill(
        body,
        sections.map((part) => diffSection(part, visit.signal)),
        warningsSection(warnings),
      ),
    (error) => fill(body, el("p", "problem", errorText(error))),
  );
  return body;
}

/**
 * @param {Api<"Job">} job
 * @param {Visit} visit
 * @returns {Child}
 */
function casesTab(job, { query }) {
  if (job.test_cases.length === 0) return el("p", "empty", "It wrote no JUnit report.");
  /** @param {Api<"TestCase">} each */
  const rank = (each) =>
    each.newly_failing ? 0 : { failed: 1, error: 1, skipped: 3, passed: each.flaky ? 2 : 4 }[each.outcome];
  const cases = [...job.test_cases].sort((left, right) => rank(left) - rank(right));
  const list = el("div");
  /** @param {string} text */
  function show(text) {
    const shown = cases.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()));
    fill(
      list,
      table(shown, [
        { head: "Outcome", cell: ({ outcome }) => stateBadge(outcome) },
        {
          head: "Test case",
          cell: (each) => [
            each.name,
            each.newly_failing && el("strong", "", " · newly failing"),
            each.flaky && muted(" · flaky"),
            each.message && el("pre", "message", each.message),
          ],
        },
        { head: "Took", cell: ({ seconds }) => durationText(plottable(seconds)), numeric: true },
      ]),
    );
  }
  show(query.get("case") ?? "");
  const counts = [...groupBy(cases, ({ outcome }) => outcome)].map(([outcome, all]) => `${all.length} ${outcome}`);
  const search = searchBox("Filter test cases", query.get("case") ?? "", (text) => {
    rememberChoice({ case: text });
    show(text);
  });
  return card(el("div", "filters", counts.join(", "), search), list);
}

/**
 * @param {number} job
 * @param {string} folder
 */
async function folderList(job, folder) {
  /** @type {Api<"Folder">} */
  const { entries, complete } = await getView(`jobs/${job}/files`, { folder });
  const pathOf = (/** @type {string} */ name) => (folder ? `${folder}/${name}` : name);
  /** @param {Api<"Folder">["entries"][number]} entry */
  function nameOf({ name, kind, size }) {
    if (kind === "folder") return link(samePage({ folder: pathOf(name) }), `${name}/`);
    if (size) return link(samePage({ file: name }), name);
    return [name, kind === "link" && muted(" · a link, which is not followed")];
  }
  const list = table(entries, [
    { head: "Name", cell: nameOf },
    { head: "Size", cell: ({ size }) => size !== null && bytesText(size), numeric: true },
    {
      head: "",
      cell: ({ name, kind }) => kind === "file" && link(apiUrl(`jobs/${job}/file`, { path: pathOf(name) }), "Download"),
      numeric: true,
    },
  ]);
  return [
    entries.length > 0 ? list : el("p", "empty", "The folder is empty."),
    !complete && el("p", "muted", "The folder has more entries than these."),
  ];
}

/**
 * @param {Api<"Job">} job
 * @param {Visit} visit
 * @returns {Child}
 */
function filesTab(job, visit) {
  const { query } = visit;
  if (!job.has_files)
    return el("p", "empty", job.attempts > 0 ? "Its logs and files have been removed by gc." : "It has no files.");
  const [folder, file] = [query.get("folder") ?? "", query.get("file")];
  const names = folder ? folder.split("/") : [];
  const trail = [`job ${job.id}`, ...names].map((name, depth) =>
    link(samePage({ folder: names.slice(0, depth).join("/"), file: null }), name),
  );
  const place = el("nav", { "aria-label": "Folder" }, separated([...trail, file], " / "));
  if (file) {
    const view = keep(visit, "file", () => {
      const made = new LogView(job.id, { path: [...names, file].join("/") }, visit);
      made.open(chosenNumber(query, "line", 1) ?? 0, { from: 0 }, false);
      return made;
    });
    return card(view.draw(place));
  }
  const body = el("div");
  folderList(job.id, folder).then(
    (content) => fill(body, content),
    (error) => fill(body, el("p", "problem", errorText(error))),
  );
  return card(place, body);
}

/** @param {Api<"Job">} job */
function hostTable(job) {
  const machines = job.attempt_log.at(-1)?.machines ?? [];
  /** @type {Column<number>[]} */
  const ofRoles = [
    { head: "Role", cell: (host) => [roleOf(job, host)?.name, roleOf(job, host)?.service && muted(" · service")] },
    { head: "Stack", cell: (host) => roleOf(job, host)?.stack },
    { head: "Accelerator", cell: (host) => roleOf(job, host)?.accelerator },
  ];
  /** @type {Column<number>[]} */
  const columns = [
    { head: "Host", cell: (host) => link(pageLink(`jobs/${job.id}`, { tab: "logs", host }), `host ${host}`) },
    ...(job.roles ? ofRoles : []),
    { head: "Machine", cell: (host) => machines[host] },
    { head: "", cell: (host) => job.failure?.host === host && stateBadge("failed", job.failure.cause) },
  ];
  return table([...Array(job.ran_on.hosts).keys()], columns, 16);
}

/**
 * @param {Api<"Job">} job
 * @returns {Child}
 */
function ranOnTab(job) {
  /** @type {[string, Child][]} */
  const seen = job.provenance.map(({ label, lines, verbatim }) => [
    label,
    el(verbatim ? "pre" : "span", verbatim ? "" : "reason", lines.join("\n")),
  ]);
  const attempts = table(job.attempt_log, [
    {
      head: "Attempt",
      cell: ({ number }) => link(pageLink(`jobs/${job.id}`, { tab: "logs", attempt: number }), `attempt ${number}`),
    },
    { head: "Started", cell: ({ started }) => started && momentText(started) },
    {
      head: "Took",
      cell: ({ started, ended }) => started && ended && durationText((Date.parse(ended) - Date.parse(started)) / 1000),
      numeric: true,
    },
    { head: "Machines", cell: ({ machines }) => distinct(machines).join(", ") },
    {
      head: "Failure",
      cell: ({ number, failure, planned }) =>
        failure && [!planned && causeText(failure), evidenceLines(job, failure.evidence.slice(0, 1), number)],
    },
  ]);
  const packages = Object.entries(job.ran_on.packages ?? {}).map(([name, version]) => `${name}==${version}`);
  const during = job.ran_on.changed_during_job;
  return [
    card(facts([...seen, ["rerun", el("pre", "command", job.rerun)]])),
    job.attempts > 0 && (job.ran_on.hosts > 1 || job.roles) && namedCard("Hosts", "", hostTable(job)),
    job.attempts > 0 && card(attempts),
    job.interruptions?.[0] &&
      card(el("h3", "", "Interruptions"), facts(job.interruptions.map((each) => [momentText(each.time), each.text]))),
    during.length > 0 && card(el("h3", "", "Changed during the job"), changeTable(during)),
    packages.length > 0 &&
      card(
        el(
          "details",
          { id: "packages" },
          el("summary", "", countOf(packages.length, "package")),
          el("pre", "", packages.join("\n")),
        ),
      ),
  ];
}
