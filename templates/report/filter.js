// What the typed words ask for, and the one test that every view puts to what it might show.

/**
 * @typedef {Map<string, string>} Terms Sizes and keys, in lower case.
 *
 * @typedef {object} Topic What a line of the page is about. It leaves out what it does not tell.
 * @property {Kernel} [kernel]
 * @property {number[]} [subjects]
 * @property {string} [precision]
 * @property {Terms} [terms]
 * @property {Run} [run]
 * @property {string} [code]
 *
 * @typedef {object} Whom
 * @property {string} name The words about devices, as typed.
 * @property {string[]} typed The same, as they are searched for.
 * @property {number | undefined} exact The one subject that they name.
 * @property {boolean} isNamed Whether they are the whole name of what they find.
 * @property {number[]} found
 *
 * @typedef {object} Asked
 * @property {Word[]} words
 * @property {string} rest The known words that are not about devices.
 * @property {Set<number>} devices
 * @property {Set<number> | undefined} concerned The devices and their groups, unless all are.
 * @property {Kernel[]} kernels
 * @property {string[]} precisions Empty for all.
 * @property {Map<string, string[]>} terms The values that each size or key may have.
 * @property {string[]} codes
 * @property {Set<Run> | undefined} runs Those of the ids, files and codes, if any were typed.
 * @property {(topic: Topic) => boolean} isOfRuns
 * @property {(kernel: Kernel) => Sheet[]} sheets Those that hold a problem that was asked for.
 *
 * @typedef {Whom & Asked} Filter
 */

/** A kernel's keys, each with the value that says that it is not set. */
const unsetKeys = cached((/** @type {Kernel} */ kernel) => {
  const names = kernel.sheets.flatMap((sheet) => sheet.keys.map((key) => termOf(key)[0]));
  return [...new Set(names)].map((name) => /** @type {[string, string]} */ ([name, ""]));
});

/** The names of its axes and keys. */
const problemNames = cached(
  (/** @type {Kernel} */ kernel) =>
    new Set([...kernel.axes.map((axis) => axis.toLowerCase()), ...new Map(unsetKeys(kernel)).keys()]),
);

/** The numbers of the sizes that any device or group has a row for. */
const sizesOf = cached((/** @type {Sheet} */ sheet, /** @type {Kernel} */ kernel) => [
  ...new Set([...new Set(sheet.blocks)].flatMap((block) => kernel.blocks[block].map(([size]) => size))),
]);

const keysOf = cached((/** @type {Sheet} */ sheet, /** @type {Kernel} */ kernel) => [
  ...unsetKeys(kernel),
  ...sheet.keys.map(termOf),
]);

/**
 * @param {Kernel} kernel
 * @param {Sheet} sheet
 * @param {number[]} size
 * @returns {Topic}
 */
function sheetTopic(kernel, sheet, size = []) {
  const terms = new Map(keysOf(sheet, kernel));
  size.forEach((value, axis) => terms.set(kernel.axes[axis].toLowerCase(), `${value}`));
  return { kernel, precision: sheet.precision, terms };
}

const runTopic = cached((/** @type {Run} */ run) => ({
  kernel: run.kernel,
  run,
  subjects: [run.device],
  precision: run.precision,
  terms: new Map([...unsetKeys(run.kernel), ...pairsIn(run.problem).map(termOf)]),
}));

/** What a finding is about. One that doubts no run says so in words alone, a line for each case. */
const findingTopics = cached((/** @type {Finding} */ finding) => {
  const { code, message } = finding;
  const runs = runsOf(finding);
  if (runs.length > 0) return runs.map((run) => ({ ...runTopic(run), code }));
  const wordsOf = (/** @type {string} */ text) => text.split(/[\s:,`]+/);
  const kernel = wordsOf(message)
    .flatMap((word) => KERNELS.get(word) ?? [])
    .at(0);
  const [first, ...cases] = message.split("\n");
  return (cases.length > 0 ? cases : [first]).map((line) => ({
    code,
    kernel,
    subjects: subjectsIn(`${first} ${line}`),
    precision: wordsOf(line).find((word) => PRECISIONS.get(word) === word),
    terms: statedTerms(kernel, line),
  }));
});

/**
 * The sizes and keys that a sentence mentions.
 * @param {Kernel | undefined} kernel
 * @param {string} text
 */
function statedTerms(kernel, text) {
  const all = (text.match(new RegExp(TERM, "g")) ?? []).map((pair) => termOf(pair.replace(/[:.]$/, "")));
  return new Map(all.filter(([name]) => kernel && problemNames(kernel).has(name)));
}

/**
 * Whether a topic has the precision, sizes and keys asked for; undefined if it does not tell them all.
 * @param {Filter} filter
 * @param {Topic} topic
 */
function agrees({ precisions, terms }, topic) {
  let isTold = precisions.length === 0 || topic.precision !== undefined;
  if (precisions.length > 0 && isTold && ![...precisions, "any"].includes(topic.precision ?? "")) return false;
  for (const [name, values] of terms) {
    const value = topic.terms?.get(name);
    if (value === undefined) isTold = false;
    else if (!values.includes(value)) return false;
  }
  return isTold || undefined;
}

/**
 * Whether the filter lets a topic through.
 * @param {Filter} filter
 * @param {Topic} topic
 */
function matches(filter, topic) {
  const { kernel, subjects, precision, code } = topic;
  if (code && filter.codes.length > 0 && !filter.codes.includes(code)) return false;
  if (subjects && filter.concerned && !subjects.some((subject) => filter.concerned?.has(subject))) return false;
  const isAsked = (/** @type {Word} */ { is }) => is?.kernels ?? is?.precisions ?? is?.term ?? is?.ids ?? is?.files;
  if (!kernel) return !filter.words.some(isAsked);
  if (!filter.kernels.includes(kernel) || !filter.isOfRuns(topic)) return false;
  // What holds for a whole kernel or shape counts where that has such a problem.
  const hasOne = (/** @type {Sheet} */ sheet) => precision === undefined || sheet.precision === precision;
  return agrees(filter, topic) ?? filter.sheets(kernel).some(hasOne);
}

/**
 * A subject's answers from a sheet, at the sizes asked for.
 * @param {Filter} filter
 * @param {Kernel} kernel
 * @param {Sheet} sheet
 * @param {number} subject
 */
function answersIn(filter, kernel, sheet, subject) {
  const all = kernel.blocks[sheet.blocks[subject]];
  return filter.terms.size > 0 || filter.runs ? all.filter(([size]) => hasSize(filter, kernel, sheet, size)) : all;
}

/**
 * @param {Filter} filter
 * @param {Kernel} kernel
 * @param {Sheet} sheet
 * @param {number} size
 */
function hasSize(filter, kernel, sheet, size) {
  const topic = sheetTopic(kernel, sheet, kernel.sizes[size]);
  return agrees(filter, topic) === true && filter.isOfRuns(topic);
}

/**
 * The precisions asked for in which nobody measured a kernel, each with the one that it borrows from, if that is known.
 * @param {Filter} filter
 * @param {Kernel} kernel
 */
function borrowed(filter, kernel) {
  const isMeasured = (/** @type {string} */ asked) =>
    kernel.sheets.some(({ precision }) => [asked, "any"].includes(precision));
  return filter.precisions
    .filter((precision) => kernel.sheets.length > 0 && !isMeasured(precision))
    .map((precision) => ({ precision, source: new Map(kernel.borrowed).get(precision) ?? "another precision" }));
}

/**
 * Tells whether a topic is one of some runs, or else about the same problem as one.
 * @param {Run[]} all
 * @returns {(topic: Topic) => boolean}
 */
function overlapWith(all) {
  const runs = new Set(all);
  const key = (/** @type {Topic} */ topic, /** @type {string[]} */ names, /** @type {boolean} */ hasPrecision) =>
    [topic.kernel?.name, hasPrecision && topic.precision, ...names.map((name) => topic.terms?.get(name))].join("\n");
  // An index for each set of things that topics tell, so that the time does not grow with runs times topics.
  const index = cached((/** @type {string} */ _, /** @type {string[]} */ names, /** @type {boolean} */ hasPrecision) =>
    groupBy(all, (run) => key(runTopic(run), names, hasPrecision)),
  );
  return (topic) => {
    if (topic.run) return runs.has(topic.run);
    const [names, hasPrecision] = [[...(topic.terms?.keys() ?? [])], topic.precision !== undefined];
    const same = index([hasPrecision, ...names].join(), names, hasPrecision).get(key(topic, names, hasPrecision)) ?? [];
    return same.some((run) => topic.subjects?.some((subject) => lineage(run.device).includes(subject)) ?? true);
  };
}

/**
 * The runs that the words pick. An id or a code also brings a run's repeats.
 * @param {Meaning[]} meanings
 */
function pickedRuns(meanings) {
  const [ids, files, codes] = /** @type {const} */ (["ids", "files", "codes"]).map(
    (kind) => new Set(meanings.flatMap((is) => is[kind] ?? [])),
  );
  const doubted = DATA.findings.filter(({ code }) => codes.has(code)).map(runsOf);
  const jobs = [
    ids.size > 0 && [...ids].flatMap((id) => RUNS_BY_ID.get(id) ?? []),
    doubted.length > 0 && doubted.every((runs) => runs.length > 0) && doubted.flat(),
  ].flatMap((runs) => (runs ? [new Set(runs.map(jobOf))] : []));
  if (jobs.length === 0 && files.size === 0) return undefined;

  return RUNS.filter(
    (run) => (files.size === 0 || files.has(run.source)) && jobs.every((some) => some.has(jobOf(run))),
  );
}

/**
 * Whom one name means. Only a whole name singles out a device: an `RX 6800` is not the `RX 6800 XT`.
 * @param {Word[]} said
 * @returns {Whom}
 */
function findOne(said) {
  const typed = said.map(({ is }) => is?.name ?? is?.group ?? "");
  const whom = { name: said.map(({ text }) => text).join(" "), typed, exact: undefined };
  const { subject } = said.length === 1 ? said[0] : { subject: undefined };
  if (subject !== undefined) {
    const found = DEVICES.filter((device) => lineage(device).includes(subject));
    return { ...whom, exact: subject, isNamed: true, found };
  }
  const called = devicesCalled(typed);
  if (called.length > 0)
    return { ...whom, exact: called.length === 1 ? called[0] : undefined, isNamed: true, found: called };
  const whole = devicesWith(typed);
  // A word may be unfinished, but a number is taken whole: an A10 is not the start of an A100.
  const isFinished = whole.length > 0 || /\d$/.test(whom.name);
  return { ...whom, isNamed: false, found: isFinished ? whole : devicesWith(typed, true) };
}

/**
 * Whom the words mean. It sets aside those that it cannot use.
 * @param {Word[]} all
 * @returns {Whom}
 */
function findWhom(all) {
  const said = all.filter(({ is }) => is?.name ?? is?.group);
  let whom = findOne(said);
  /** @type {Word[][]} Those that stand together. */
  const names = [];
  for (const [at, word] of all.entries()) {
    if (!word.is?.name && !word.is?.group) continue;
    if (names.at(-1)?.at(-1) === all[at - 1] && at > 0 && !/[,;]/.test(word.before)) names.at(-1)?.push(word);
    else names.push([word]);
  }
  // Several devices, or a device and a stray word that some other product has in its name.
  const products = names.filter((name) => name.some(({ is }) => is?.name));
  const apart = products.length > 0 ? products : names;
  if (whom.found.length === 0 && apart.length > 1) {
    const each = apart.map(findOne);
    // Among several, part of a model's name would bring other devices without a word.
    const isModel = (/** @type {number} */ at) => apart[at].some(({ is }) => /\d/.test(is?.name ?? ""));
    const tuned = each.filter(({ found, isNamed }, at) => found.length > 0 && (isNamed || !isModel(at)));
    const kept = tuned.length > 0 ? tuned : each.filter((_, at) => isModel(at)).slice(0, 1);
    const isKept = (/** @type {Word} */ word) =>
      apart.some((name, at) => kept.includes(each[at]) && name.includes(word));
    if (kept.length > 0) {
      for (const word of said.filter((word) => !isKept(word))) word.is = undefined;
      const found = [...new Set(kept.flatMap((one) => one.found))];
      const name = kept.map((one) => one.name).join(", ");
      whom = kept.length === 1 ? kept[0] : { name, typed: [], exact: undefined, isNamed: true, found };
    }
  }
  for (const word of all.filter(({ is }) => is?.backend)) {
    const found = whom.found.filter((device) => squashed(flagOf(device, "--backend")) === word.is?.backend);
    const exact = whom.isNamed && found.length === 1 ? found[0] : undefined;
    if (found.length > 0) whom = { ...whom, name: `${whom.name} ${word.text}`.trim(), exact, found };
    else word.is = undefined;
  }
  return whom;
}

/** The names of a kernel's sizes and keys, with those that only its runs state. */
const termNames = cached((/** @type {Kernel} */ kernel) => {
  const problems = new Set(RUNS.filter((run) => run.kernel === kernel).map((run) => run.problem));
  return new Set([...problemNames(kernel), ...[...problems].flatMap(pairsIn).map((pair) => termOf(pair)[0])]);
});

/**
 * @param {string} text
 * @returns {Filter}
 */
function readFilter(text) {
  const all = readWords(text);
  const named = new Set(all.flatMap(({ is }) => is?.kernels ?? []));
  const kernels = DATA.kernels.filter((kernel) => named.size === 0 || named.has(kernel));
  for (const word of all) {
    const [name, value] = word.is?.term ?? [];
    if (name === undefined || (value && kernels.some((kernel) => termNames(kernel).has(name)))) continue;
    const files = value ? filesLike(word.text) : [];
    word.is = files.length > 0 ? { files } : undefined;
  }
  const whom = findWhom(all);
  const meanings = all.flatMap(({ is }) => is ?? []);
  const picked = pickedRuns(meanings);
  const codes = [...new Set(meanings.flatMap((is) => is.codes ?? []))];
  // Runs and findings also narrow the devices and the kernels, to those that they are about.
  const topics =
    picked?.map(runTopic) ??
    (codes.length > 0 ? DATA.findings.filter(({ code }) => codes.includes(code)).flatMap(findingTopics) : undefined);
  const owners = new Set(topics?.flatMap(({ subjects }) => subjects));
  const isOwner = (/** @type {number} */ device) =>
    (picked ? [device] : lineage(device)).some((subject) => owners.has(subject));
  const devices = new Set(whom.found.filter((device) => (!picked && owners.size === 0) || isOwner(device)));
  const runs = picked?.filter((run) => !whom.name || devices.has(run.device) || run.device === whom.exact);
  const ran = new Set((runs ?? topics)?.map(({ kernel }) => kernel));
  const terms = groupBy(
    meanings.flatMap(({ term }) => (term ? [term] : [])),
    ([name]) => name,
  );
  const others = all.filter(({ is }) => is && !(is.name ?? is.group ?? is.backend));
  /** @type {Filter} */
  const filter = {
    ...whom,
    words: all,
    rest: others.map((word) => word.text).join(" "),
    devices,
    concerned: whom.name
      ? new Set([...devices, ...(whom.exact === undefined ? [] : [whom.exact])].flatMap(lineage))
      : undefined,
    kernels: kernels.filter((kernel) => !topics || ran.has(kernel) || ran.has(undefined)),
    precisions: [...new Set(meanings.flatMap((is) => is.precisions ?? []))],
    terms: new Map([...terms].map(([name, same]) => [name, same.map(([, value]) => value)])),
    codes,
    runs: runs && new Set(runs),
    isOfRuns: runs ? overlapWith(runs) : () => true,
    sheets: cached((kernel) =>
      kernel.sheets.filter(
        (sheet) =>
          agrees(filter, sheetTopic(kernel, sheet)) !== false &&
          sizesOf(sheet, kernel).some((size) => hasSize(filter, kernel, sheet, size)),
      ),
    ),
  };
  return filter;
}
