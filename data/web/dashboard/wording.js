// Numbers, times and names as text.

/**
 * @param {number} count
 * @param {string} noun
 */
function countOf(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Api<"Number">} value */
function numberText(value) {
  if (typeof value === "string") return value;
  if (value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e12))
    return Number(value.toPrecision(4)).toExponential();
  return Math.abs(value) >= 1000 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(4)));
}

/** @param {number} bytes */
function bytesText(bytes) {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log2(Math.abs(bytes) || 1) / 10)));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/**
 * With the unit of a canonical metric.
 * @param {string} metric
 * @param {Api<"Number">} value
 */
function metricText(metric, value) {
  const kind = rowOf(metric)?.kind.split("#")[0] ?? metric.split("#")[0];
  if (typeof value === "string") return value;
  if (["peak_memory", "device_memory", "collective_bytes"].includes(kind)) return bytesText(value);
  if (/^((step|compile)_time|time_to_(first_step|recover)|checkpoint_(save|restore)_time)$/.test(kind))
    return `${numberText(value)} s`;
  return numberText(value) + (kind === "bus_bandwidth" ? " GB/s" : "");
}

/**
 * "+3.1%"; empty where there is nothing to divide by.
 * @param {Api<"Number">} before
 * @param {Api<"Number">} after
 */
function shiftText(before, after) {
  const shift = (100 * (Number(after) - Number(before))) / Math.abs(Number(before));
  return Number.isFinite(shift) ? `${shift < 0 ? "−" : "+"}${Math.abs(shift).toFixed(1)}%` : "";
}

/** @param {number | null} seconds */
function durationText(seconds) {
  if (seconds === null) return "–";
  if (seconds < 10) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const pair = (/** @type {number} */ large, /** @type {number} */ small, /** @type {string} */ units) =>
    `${Math.floor(whole / large)}${units[0]}${String(Math.floor((whole % large) / small)).padStart(2, "0")}${units[1]}`;
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return pair(60, 1, "ms");
  return whole < 86400 ? pair(3600, 60, "hm") : pair(86400, 3600, "dh");
}

const DAY_FORMAT = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const MOMENT_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const RELATIVE_FORMAT = new Intl.RelativeTimeFormat("en");

/** @param {string} time */
function dayText(time) {
  return DAY_FORMAT.format(new Date(time));
}

/** @type {Map<string, string>} The jobs of a run share its time, and formatting one is slow. */
const momentTexts = new Map();

/** @param {string} time */
function momentText(time) {
  const text = momentTexts.get(time) ?? MOMENT_FORMAT.format(new Date(time));
  momentTexts.set(time, text);
  return text;
}

/** @param {string} time */
function hoursSince(time) {
  return (Date.now() - Date.parse(time)) / 3600e3;
}

/**
 * "3 hours ago", "in 2 days".
 * @param {string} time
 */
function relativeText(time) {
  const hours = -hoursSince(time);
  if (Math.abs(hours) < 1 / 60) return hours > 0 ? "in a moment" : "just now";
  if (Math.abs(hours) < 1) return RELATIVE_FORMAT.format(Math.round(hours * 60), "minute");
  if (Math.abs(hours) < 36) return RELATIVE_FORMAT.format(Math.round(hours), "hour");
  return RELATIVE_FORMAT.format(Math.round(hours / 24), "day");
}

/**
 * app.js keeps its text up to date.
 * @param {string} time
 */
function relativeTime(time) {
  return el("time", { datetime: time, title: momentText(time) }, relativeText(time));
}

/**
 * The "axis=value" parts of a job's name. A value may be a JSON string.
 * @param {string} name
 */
function axesOf(name) {
  const open = name.indexOf("[");
  return open < 0 ? [] : [...(name.slice(open + 1, -1).match(/[^=,]+=(?:"(?:\\.|[^"\\])*"|[^,]*)/g) ?? [])];
}

/**
 * A job's name, with its axes in a lighter type.
 * @param {string} name
 * @returns {Child}
 */
function jobName(name) {
  const open = name.indexOf("[");
  return open < 0 ? name : [name.slice(0, open), el("span", "axes", name.slice(open))];
}

/** @param {unknown} error */
function errorText(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}
