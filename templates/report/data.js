// The data that src/review/report/ embeds. A text, size, answer, block, sheet or subject is given by its number.

/**
 * @typedef {keyof typeof STATUSES} Status
 * @typedef {"device" | "architecture" | "vendor" | "global"} Level
 * @typedef {{ name: string, level: Level, group: string, generation: string | null, names: string[],
 *   keys: string[], vendor: string, architecture: string, flags: [string, string][], parent: number | null,
 *   precisions: string[] }} Subject
 * @typedef {{ rules: { clue: string, vendor: string, patterns: string, means: string }[],
 *   vendors: Record<string, string>, cut: number, wrappers: string, leading: string, notes: string, flags: string,
 *   drivers: string, series: string, software: string, processors: string, pocl: string[], makers: string[],
 *   buses: string[], registered: string[] }} Folding
 * @typedef {{ status: Status, params: number, why: number[] }} Answer
 * @typedef {[size: number, answer: number][]} Block
 * @typedef {{ precision: string, keys: string[], blocks: number[] }} Sheet
 * @typedef {{ kernel: string, sheet: number, device: number, status: Status, loss: number | null, lacks: number }} Gap
 * @typedef {{ lines: Gap[], texts: string[], lacks: [size: number, weight: number][][],
 *   notes: Record<string, string[]> }} Gaps
 * @typedef {{ sheet: number, group: number, size: number[], params: string, pinned: boolean,
 *   timed: [device: number, percent: number][], untimed: number }} Fallback
 * @typedef {{ id: string, of: number[], worked?: number, failed?: number, best?: string, spread?: number[],
 *   aside?: string }} StoredRun
 * @typedef {StoredRun & { kernel: Kernel, device: number, precision: string, problem: string, source: string }} Run
 * @typedef {{ name: string, axes: string[], gap: string | null, sheets: Sheet[], borrowed: [string, string][],
 *   texts: string[], sizes: number[][], answers: Answer[], blocks: Block[], loss: string | null,
 *   fallbacks: Fallback[], runs: StoredRun[] }} Kernel
 * @typedef {{ error: boolean, code: string, message: string, remedy: string, runs: string[] }} Finding
 * @typedef {{ pin: boolean, kernel: string, rule: string, scope: string, precision: string, reason: string,
 *   subjects: number[] }} Override
 */

/**
 * @type {{ precisions: Record<string, string>, folding: Folding, subjects: Subject[], kernels: Kernel[],
 *   gaps: Gaps, findings: Finding[], overrides: Override[] }}
 */
const DATA = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** Each status's label and meaning, from the best to the worst. */
const STATUSES = {
  timed: ["timed", "its own row, from times"],
  winner: ["winner", "its own row, saved without times"],
  pinned: ["pinned", "a row set by hand"],
  partial: ["partly", "its own for some parts or sizes"],
  backend: ["backend", "its row under another backend"],
  architecture: ["arch.", "an architecture's fallback"],
  vendor: ["vendor", "its vendor's fallback"],
  global: ["global", "the fallback for all devices"],
  substitute: ["stand-in", "a fallback in place of a banned one"],
  unusable: ["unusable", "another row, since its runs failed or are banned"],
  nothing: ["nothing", "no configuration fits"],
  untuned: ["not tuned", "no row at that size, so a near one or a fallback answers"],
};

const SUBJECTS = DATA.subjects.map((_, number) => number);
const DEVICES = SUBJECTS.filter((number) => DATA.subjects[number].level === "device");
const GROUPS = SUBJECTS.filter((number) => DATA.subjects[number].level !== "device");

const KERNELS = new Map(DATA.kernels.map((kernel) => [kernel.name, kernel]));
// The filter could not tell such a device from the kernel.
for (const subject of DATA.subjects) if (KERNELS.has(subject.name.toLowerCase())) subject.name += " (device)";

/** @type {Run[]} */
const RUNS = DATA.kernels.flatMap((kernel) =>
  kernel.runs.map((run) => {
    const [precision, sizes, labels, source] = run.of.slice(1).map((text) => kernel.texts[text]);
    return { ...run, kernel, device: run.of[0], precision, problem: `${sizes} ${labels}`.trim(), source };
  }),
);
const RUNS_BY_ID = groupBy(RUNS, ({ id }) => id);

/** The findings about each run. */
const DOUBTS = groupBy(
  DATA.findings.flatMap((finding) => [...new Set(finding.runs)].map((id) => ({ id, finding }))),
  ({ id }) => id,
);

/** @param {number} subject */
function nameOf(subject) {
  return DATA.subjects[subject].name;
}

/**
 * @param {number} subject
 * @param {string} flag Of `tunedb lookup`.
 */
function flagOf(subject, flag) {
  return DATA.subjects[subject].flags.find(([name]) => name === flag)?.[1] ?? "";
}

/**
 * A subject, then the groups that hold it.
 * @param {number} subject
 * @returns {number[]}
 */
function lineage(subject) {
  const { parent } = DATA.subjects[subject];
  return parent === null ? [subject] : [subject, ...lineage(parent)];
}

/**
 * @param {Kernel} kernel
 * @param {number[]} size
 */
function sizeTerms(kernel, size) {
  return size.map((value, axis) => `${kernel.axes[axis]}=${value}`);
}

/**
 * The pieces of `A=1 B=two words`.
 * @param {string} text
 */
function pairsIn(text) {
  return text.split(/ (?=[^\s=]+=)/).filter(Boolean);
}

/** @param {Status} status */
function isOwn(status) {
  return status === "timed" || status === "winner";
}

/**
 * The status of several answers together.
 * @param {Kernel} kernel
 * @param {Block} answers
 * @returns {Status}
 */
function statusOf(kernel, answers) {
  const found = new Set(answers.map(([, answer]) => kernel.answers[answer].status));
  const all = /** @type {Status[]} */ (Object.keys(STATUSES)).filter((status) => found.has(status));
  const worst = all.at(-1) ?? "untuned";
  return all.some(isOwn) && !isOwn(worst) && worst !== "pinned" ? "partial" : worst;
}

/**
 * Repeats have this in common.
 * @param {Run} run
 */
function jobOf(run) {
  return [run.kernel.name, run.device, run.precision, run.problem].join();
}

/** @param {Finding} finding */
function runsOf(finding) {
  return finding.runs.flatMap((id) => RUNS_BY_ID.get(id) ?? []);
}

/** @param {Sheet} sheet */
function sheetName(sheet) {
  return [sheet.precision === "any" ? "any precision" : sheet.precision, ...sheet.keys].join(" ");
}

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 * @returns {Map<K, T[]>}
 */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/**
 * A function that works out its result once for each first argument.
 * @template K, V
 * @template {unknown[]} Rest
 * @param {(key: K, ...rest: Rest) => V} compute
 * @returns {(key: K, ...rest: Rest) => V}
 */
function cached(compute) {
  const known = new Map();
  return (key, ...rest) => {
    if (!known.has(key)) known.set(key, compute(key, ...rest));
    return known.get(key);
  };
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((a, b) => a + b, 0);
}
