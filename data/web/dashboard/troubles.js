// What did not pass, as a card for each trouble however many jobs share it: why, since when, and whose it is.

/** @typedef {Listed & {since?: Api<"Turn"> | null, not_good_since?: Api<"Turn"> | null, last_good?: Api<"Turn"> | null}} Troubled */

const MOST_JOBS_ON_A_CARD = 6;
const MOST_PARTS_OF_A_CARD = 3;
const MOST_CARDS = 12;

/** @param {Troubled[]} group */
function troubleTitle(group) {
  const { job } = group[0];
  const tests = distinct(group.map((item) => item.job.test));
  const subject = tests.length > 2 ? countOf(tests.length, "test") : tests.join(" and ");
  if (job.state === "infra") return `${job.failure?.cause ?? "Infrastructure failure"} on ${job.target}`;
  return job.failure ? `${job.failure.cause} in ${subject}` : subject;
}

/** @param {Troubled[]} group */
function troubledJobs(group) {
  const links = group.map(({ job }) => el("li", "", jobLink(job.id, jobName(job.name))));
  const list = el("ul", "jobs", links.slice(0, MOST_JOBS_ON_A_CARD));
  const rest = links.length - MOST_JOBS_ON_A_CARD;
  if (rest > 0)
    list.append(
      el(
        "li",
        "",
        button(`and ${rest} more`, () => fill(list, links)),
      ),
    );
  return list;
}

/**
 * What holds for jobs that broke at the same time, after the same changes.
 * @param {Troubled[]} alike
 */
function troubleFacts(alike) {
  const { job, since, not_good_since: first, last_good: good } = alike[0];
  const owners = distinct(alike.map((item) => item.job.owner));
  const look = [
    good?.job && isBroken(job.state) && diffLink(good.job, since?.job ?? job.id, "diff with the last good run"),
    job.state === "regressed" && link(pageLink("history", { job: job.series }), "history"),
    job.state === "infra" && targetLink(job.target),
  ];
  const searched = alike.find((item) => item.job.bisection)?.job;
  const bisection = searched?.bisection && [
    alike.length > 1 && muted(jobName(searched.name), ": "),
    bisectionSummary(searched.bisection),
    searched.bisection.run && [" · ", link(pageLink(`runs/${searched.bisection.run}`), "trials")],
  ];
  const began = since?.job && [
    jobLink(since.job, relativeTime(since.time)),
    muted(
      ` · ${dayText(since.time)}`,
      since.commit && [" · ", el("code", "", since.commit)],
      !good && " · never passed",
    ),
    first?.job &&
      first.job !== since.job &&
      el("div", "muted", "broken in another way since ", jobLink(first.job, dayText(first.time))),
  ];
  return facts([
    ["Since", began],
    ["Tested", testedCommit(job)],
    ["Owner", job.state !== "infra" && (owners.length > 0 ? el("strong", "", owners.join(", ")) : muted("nobody"))],
    ["Changed", job.changed.map((text) => el("div", "", el("code", "", withShortCommits(text))))],
    ["Accepted", job.accepted_metrics?.join(", ")],
    ["Bisected", bisection],
    ["See", separated(look.map((each) => each || false))],
  ]);
}

/** @param {Troubled[]} alike */
function troubleReason(alike) {
  const { job } = alike[0];
  const why = [job.reason, job.failure?.hint].filter(Boolean).join("\n");
  const differs = alike.some(
    ({ job: other }) => other.reason !== job.reason || other.failure?.hint !== job.failure?.hint,
  );
  return [
    why && el("p", "reason", differs && muted(jobName(job.name), ": "), prose(why)),
    evidenceLines(job.id, job.failure?.evidence.slice(0, 1) ?? []),
  ];
}

/** @param {Troubled[]} group whose first item is the one that broke first */
function troubleCard(group) {
  const { job, state } = group[0];
  const blame = job.failure && job.state !== "infra" && muted(` blame: ${job.failure.blame}`);
  const title = el("a", { href: pageLink(`jobs/${job.id}`), "data-stop": "" }, troubleTitle(group));
  /** @param {Troubled} item */
  const past = ({ job: it, since, not_good_since: first, last_good: good }) =>
    JSON.stringify([since?.time, first?.time, good?.time, it.commit, it.changed, it.accepted_metrics]);
  const parts = [...groupBy(group, past).values()];
  /** @type {(alike: Troubled[], index: number) => Child} */
  const part = (alike, index) => [
    el(
      "div",
      index > 0 ? "further" : "",
      index === 0 && el("h3", "", stateBadge(state), " ", title, blame),
      troubleReason(alike),
      troubledJobs(alike),
    ),
    el("div", index > 0 ? "further" : "", troubleFacts(alike)),
  ];
  const all = parts.map(part);
  const rest = parts.slice(MOST_PARTS_OF_A_CARD).flat().length;
  const more = button(`Show ${countOf(rest, "more job")}`, () => fill(article, all));
  const article = el(
    "article",
    `card trouble ${lookOf(state).tone.split(" ")[0]}`,
    all.slice(0, MOST_PARTS_OF_A_CARD),
    rest > 0 && el("div", "", more),
  );
  return article;
}

/**
 * The most pressing kind first, and of a kind the newest.
 * @param {Troubled[]} items
 */
function troubleCards(items) {
  const began = (/** @type {Troubled} */ item) => item.since?.job ?? item.job.id;
  const groups = [...groupBy(items, ({ job }) => job.trouble ?? "").values()];
  for (const group of groups) group.sort((left, right) => began(left) - began(right));
  const time = (/** @type {Troubled[]} */ [first]) => Date.parse(first.since?.time ?? "") || 0;
  groups.sort((left, right) => urgencyOf(left[0].state) - urgencyOf(right[0].state) || time(right) - time(left));
  const cards = el("div", "", groups.slice(0, MOST_CARDS).map(troubleCard));
  const rest = groups.length - MOST_CARDS;
  if (rest > 0) cards.append(button(`Show ${rest} more`, () => fill(cards, groups.map(troubleCard))));
  return cards;
}

/** @param {Troubled[]} items */
function troubleSections(items) {
  const troubled = items.filter(({ job }) => job.trouble);
  const broken = troubled.filter(({ state }) => isBroken(state));
  const quarantined = troubled.filter(({ state }) => state === "quarantined");
  const unjudged = troubled.filter(({ state }) => !isBroken(state) && state !== "quarantined");
  const summary = el("summary", "", `${countOf(quarantined.length, "job")} did not pass in quarantine`);
  return [
    broken.length > 0 && section("Broken", troubleCards(broken)),
    unjudged.length > 0 && section("No verdict on the test", troubleCards(unjudged)),
    quarantined.length > 0 && el("details", { id: "quarantine" }, summary, troubleCards(quarantined)),
  ];
}
