// Where a fact was read, as a link to that line, and a failure in words.

/**
 * @param {string} href
 * @param {string} text
 */
function linkToLine(href, text) {
  // The address would not change, though the reader has scrolled away.
  return el("a", { href, click: () => location.hash === href && loadPage(true) }, text);
}

/**
 * Leads to the line of a host's log or of another file. With the whole job at hand, a file that it lacks gets no link.
 * @param {number | Api<"Job">} job
 * @param {{file: string, line: number}} citation
 * @param {number} [attempt] the last, if none is given
 */
function citationLink(job, { file, line }, attempt) {
  const text = (file.startsWith("/") ? file.replace(/.*\//, "") : file) + (line > 0 ? `:${line}` : "");
  const [id, whole] = typeof job === "number" ? [job] : [job.id, job];
  const name = attempt && attempt !== whole?.attempts ? `../attempt-${attempt}/${file}` : file;
  if (!file || (whole && !Object.hasOwn(whole.cited_files, name)))
    return el("span", { class: "muted", title: file }, text);
  const log = name.match(/^(?:\.\.\/attempt-(\d+)\/)?host-(\d+)\.log$/);
  const place = log ? { attempt: log[1], host: log[2] } : { file: name };
  return linkToLine(pageLink(`jobs/${id}`, { tab: "logs", ...place, line: line || null }), text);
}

/**
 * What no line says, such as a stall or an exit status, leads to the end of a log. Where it is said of the whole job,
 * it is filed under host 0's, and leads to that of the host at fault.
 * @param {number | Api<"Job">} job
 * @param {Api<"Citation">} citation
 * @param {number} [attempt]
 */
function evidenceLink(job, citation, attempt) {
  const host = citation.file.match(/^host-(\d+)\.result\.json$/)?.[1];
  if (citation.line > 0 || (!host && citation.file !== "host-0.log")) return citationLink(job, citation, attempt);
  const id = typeof job === "number" ? job : job.id;
  return linkToLine(pageLink(`jobs/${id}`, { tab: "logs", attempt, host, line: 0 }), host ? `host ${host}` : "log");
}

/**
 * @param {number | Api<"Job">} job
 * @param {Api<"Citation">[]} citations
 * @param {number} [attempt]
 */
function evidenceLines(job, citations, attempt) {
  const different = new Map(citations.map((each) => [`${each.file}:${each.line} ${each.text}`, each]));
  return [...different.values()].map((citation) =>
    el("pre", "evidence", citation.file && [evidenceLink(job, citation, attempt), "  "], citation.text),
  );
}

/**
 * @param {Api<"Job">} job
 * @param {number | null} host
 */
function roleOf(job, host) {
  return job.roles?.find(({ hosts }) => host !== null && hosts.includes(host));
}

/** @param {Api<"Failure">} failure */
function causeText({ cause, host, rank, role }) {
  const more = [role, rank !== null && `rank ${rank}`].filter(Boolean).join(", ");
  return cause + (host === null ? "" : ` on host ${host}`) + (more && ` (${more})`);
}
