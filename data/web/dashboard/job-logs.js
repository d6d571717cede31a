// A job's tab of logs: which attempt, host or file it opens, and at which line.

/**
 * @param {URLSearchParams} query
 * @param {string} name
 * @param {number} least
 * @param {number} most
 */
function chosenNumber(query, name, least, most = Number.MAX_SAFE_INTEGER) {
  const number = Number.parseInt(query.get(name) ?? "", 10);
  return number >= least && number <= most ? number : undefined;
}

/**
 * @param {Api<"Job">} job
 * @param {number} attempt
 */
function failureOf(job, attempt) {
  return (attempt === job.attempts && job.failure) || job.attempt_log[attempt - 1]?.failure;
}

/**
 * The host that the failure names, or else the one whose log or file shows it.
 * @param {Api<"Failure"> | null} failure
 */
function hostToOpen(failure) {
  const places = failure?.evidence.filter(({ file, line }) => line > 0 || file !== "host-0.log") ?? [];
  return failure?.host ?? Number(places.flatMap(({ file }) => file.match(/^host-(\d+)[./]/)?.[1] ?? [])[0] ?? 0);
}

/**
 * @param {Api<"Job">} job
 * @param {Visit} visit
 * @param {string} name as it is cited
 */
function citedFileView(job, visit, name) {
  const view = keep(visit, "log", () => {
    const made = new LogView(job.id, { path: job.cited_files[name] }, visit);
    made.cite(new Set(job.failure?.evidence.filter(({ file }) => file === name).map(({ line }) => line)));
    made.open(chosenNumber(visit.query, "line", 1) ?? 0, { from: 0 }, true);
    return made;
  });
  const logs = job.attempts > 0 && link(samePage({ file: null, line: null, find: null }), "the hosts' logs");
  return card(view.draw(el("code", "", view.file.path), logs));
}

/**
 * @param {Api<"Job">} job
 * @param {number} attempt
 * @param {number} host
 */
function logChoices(job, attempt, host) {
  const blamed = failureOf(job, attempt)?.host;
  const attempts = job.attempt_log.map(({ number }) => ({
    text: `attempt ${number}`,
    href: samePage({ tab: "logs", attempt: number, host: null, line: null, file: null }),
    current: number === attempt,
  }));
  const hosts = Array.from({ length: job.ran_on.hosts }, (_, each) => ({
    text: [`host ${each}`, roleOf(job, each)?.name].filter(Boolean).join(" · ") + (each === blamed ? " ✗" : ""),
    href: samePage({ tab: "logs", attempt, host: each, line: null, file: null }),
    current: each === host,
  }));
  const machine = job.attempt_log[attempt - 1].machines[host];
  return [
    attempts.length > 1 && choice("attempt", attempts),
    hosts.length > 1 && choice("host", hosts),
    muted(machine),
  ];
}

/**
 * @param {Api<"Job">} job
 * @param {Visit} visit
 * @returns {Child}
 */
function logsTab(job, visit) {
  const { query } = visit;
  const file = query.get("file");
  if (file && Object.hasOwn(job.cited_files, file)) return citedFileView(job, visit, file);
  if (job.attempts === 0)
    return el("p", "empty", job.verdict ? "It never started, so it has no log." : "It has not started yet.");
  if (!job.has_files) return el("p", "empty", "Its logs and files have been removed by gc.");
  /** @type {(attempt: number, host: number) => number[]} */
  const citedLines = (attempt, host) =>
    (failureOf(job, attempt)?.evidence ?? []).flatMap((it) => (it.file === `host-${host}.log` && it.line) || []);
  // The same one for as long as the reader stays, whatever happens to the job meanwhile.
  const { view, attempt, host } = keep(visit, "log", () => {
    const attempt = chosenNumber(query, "attempt", 1, job.attempts) ?? job.attempts;
    const host = chosenNumber(query, "host", 0, job.ran_on.hosts - 1) ?? hostToOpen(failureOf(job, attempt));
    const view = new LogView(job.id, { path: `attempt-${attempt}/host-${host}.log`, attempt, host }, visit);
    const line = (file ? undefined : chosenNumber(query, "line", 1)) ?? citedLines(attempt, host)[0] ?? 0;
    view.open(line, {}, !file && (query.has("line") || query.has("host")));
    return { view, attempt, host };
  });
  view.live = !SITE && !job.attempt_log[attempt - 1].ended;
  view.cite(new Set(citedLines(attempt, host)));
  const absent = file && el("p", "muted", el("code", "", file), " is not among the job's files.");
  return card(absent, view.draw(logChoices(job, attempt, host)));
}
