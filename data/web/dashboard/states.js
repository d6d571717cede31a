// How a state looks. Each has a sign and a word of its own, so that colour is never the only signal.

/**
 * The most pressing first. An infrastructure failure is striped as well, since it says nothing of the test.
 * @type {Record<string, {sign: string, tone: string}>}
 */
const STATES = {
  failed: { sign: "✗", tone: "bad" },
  regressed: { sign: "▼", tone: "bad" },
  infra: { sign: "!", tone: "warning striped" },
  undecided: { sign: "?", tone: "warning" },
  missed: { sign: "○", tone: "warning" },
  cancelled: { sign: "⊘", tone: "neutral" },
  skipped: { sign: "–", tone: "neutral" },
  running: { sign: "▶", tone: "busy" },
  unfinished: { sign: "…", tone: "busy" },
  quarantined: { sign: "Q", tone: "neutral" },
  accepted: { sign: "≈", tone: "good" },
  passed: { sign: "✓", tone: "good" },
};

/**
 * The words of runs, test cases, comparisons and schedules, by the state that they look like.
 * @type {Record<string, string>}
 */
const LOOK_ALIKES = {
  "cut-off": "missed",
  error: "failed",
  same: "passed",
  equivalent: "accepted",
  different: "failed",
  unknown: "undecided",
};

/** @param {string} state */
function lookOf(state) {
  return STATES[LOOK_ALIKES[state] ?? state] ?? STATES.skipped;
}

/** @param {string} state */
function urgencyOf(state) {
  return Object.keys(STATES).indexOf(state);
}

/** @param {string} state */
function isBroken(state) {
  return state === "failed" || state === "regressed";
}

/**
 * @param {string} state
 * @param {string} text
 */
function stateBadge(state, text = state) {
  const { sign, tone } = lookOf(state);
  return el("span", `badge ${tone}`, el("span", { "aria-hidden": "true" }, sign, " "), text);
}

/**
 * @param {{state: string, text: string, href?: string, current?: boolean}} turn
 * @param {boolean} inTabOrder
 */
function tick({ state, text, href, current }, inTabOrder) {
  const { sign, tone } = lookOf(state);
  const attributes = { class: `tick ${tone}`, title: text, "aria-label": text, "aria-current": current && "true" };
  return href
    ? el("a", { ...attributes, href, tabindex: !inTabOrder && -1 }, sign)
    : el("span", { ...attributes, role: "img" }, sign);
}

/**
 * A job's last runs, oldest first.
 * @param {Api<"Turn">[]} turns
 * @param {number} [current] the job whose page this is
 */
function historyTicks(turns, current) {
  const ticks = turns.map(({ job, time, state, commit }) => {
    const href = job ? pageLink(`jobs/${job}`) : undefined;
    const text = `${state}, ${momentText(time)}${commit ? `, at ${commit}` : ""}`;
    return tick({ state, text, href, current: job === current }, Boolean(current));
  });
  return el("span", "ticks", ticks);
}

/** @param {Record<string, number>} counts by state */
function statesIn(counts) {
  return Object.keys(counts).sort((left, right) => urgencyOf(left) - urgencyOf(right));
}

/** @param {Record<string, number>} counts by state */
function tallyBar(counts) {
  const parts = statesIn(counts).map((state) => {
    const part = el("span", lookOf(state).tone);
    part.style.flexGrow = String(counts[state]);
    return part;
  });
  return el("div", { class: "tally", "aria-hidden": "true" }, parts);
}

/** @param {Api<"JobSummary">} job */
function stateOfJob(job) {
  return job.running ? "running" : job.state;
}

/**
 * What stands beside a pass that is not clean.
 * @param {number} count
 */
function doubtsText(count) {
  return count > 0 && `${count} ${count === 1 ? "doubt" : "doubts"}`;
}

/** @param {string} text */
function withShortCommits(text) {
  return text.replace(/\b([0-9a-f]{10})[0-9a-f]{30}\b/g, "$1");
}

/**
 * The commit that a result is from, and whether the main branch has left it behind.
 * @param {{commit?: string | null, dirty?: boolean, behind?: number | null}} result
 * @returns {Child}
 */
function testedCommit({ commit, dirty, behind }) {
  if (!commit) return false;
  const ahead = behind ? [" ", el("span", "ahead", `(main is ${countOf(behind, "commit")} ahead)`)] : false;
  return [el("code", "", commit.slice(0, 10)), dirty && ", edited", ahead];
}

/** @param {Api<"RunSummary">} run */
function runBadge(run) {
  if (run.state !== "finished") return stateBadge(run.state);
  return run.outcome ? stateBadge(run.outcome) : stateBadge("skipped", "finished");
}
