// What should be tuned next? `tunedb list gaps` gives the same list.

/** @typedef {{ gap: Gap, kernel: Kernel, sizes: string[], weight: number }} Lacking A gap, as far as it matches. */

const EXAMPLES = 3;

/**
 * @param {Filter} filter
 * @returns {Lacking[]}
 */
function gapsFor(filter) {
  const { lines, lacks, texts } = DATA.gaps;
  return lines.flatMap((gap) => {
    const kernel = KERNELS.get(gap.kernel);
    if (!kernel) return [];
    const topic = { ...sheetTopic(kernel, kernel.sheets[gap.sheet]), subjects: [gap.device] };
    if (!matches(filter, topic)) return [];
    const isAsked = (/** @type {[number, number]} */ [size]) =>
      matches(filter, { ...topic, terms: new Map([...(topic.terms ?? []), ...pairsIn(texts[size]).map(termOf)]) });
    const asked = filter.terms.size > 0 || filter.runs ? lacks[gap.lacks].filter(isAsked) : lacks[gap.lacks];
    const [sizes, weight] = [asked.map(([size]) => texts[size]), sum(asked.map(([, weight]) => weight))];
    return asked.length > 0 ? [{ gap, kernel, sizes, weight }] : [];
  });
}

/**
 * Whether any device was tuned for a problem that matches.
 * @param {Filter} filter
 */
function isAnyTuned(filter) {
  const isTuned = (/** @type {Kernel} */ kernel, /** @type {Sheet} */ sheet, /** @type {number} */ device) => {
    const status = statusOf(kernel, answersIn(filter, kernel, sheet, device));
    return isOwn(status) || status === "partial";
  };
  return filter.kernels.some((kernel) =>
    filter.sheets(kernel).some((sheet) => DEVICES.some((device) => isTuned(kernel, sheet, device))),
  );
}

/**
 * @param {Filter} filter
 * @returns {Child[]}
 */
function gapsView(filter) {
  const gaps = gapsFor(filter);
  const isShown = (/** @type {string} */ name) => matches(filter, { kernel: KERNELS.get(name) });
  const intro = [
    el("h2", "What to tune next"),
    ...filter.kernels.map(({ gap }) => gap !== null && el("p.hint", `No code can be generated yet: ${gap}.`)),
    el(
      "p",
      "A gap is a problem that other devices were tuned for, in a precision that this device uses. ",
      "It ranks by how commonly the problem is tuned, times what the fallback loses. ",
      "Without times, the share of parameters in which the fallback differs from the winners stands in. ",
      command("list", "gaps"),
      " gives the same list.",
    ),
  ];
  const notes = Object.entries(DATA.gaps.notes).map(
    ([note, kernels]) =>
      kernels.some(isShown) && el("p", el("small", `${kernels.filter(isShown).join(", ")}: ${note}.`)),
  );
  if (gaps.length === 0) {
    const reason =
      DEVICES.length === 0
        ? "No device is known yet."
        : isAnyTuned(filter)
          ? `There are no gaps${filter.name || filter.rest ? " that match the filter" : ""}.`
          : "No device was tuned for such a problem, so there is nothing to compare with.";
    return [...intro, empty(filter, reason, filter.name !== "" && filter.devices.size === 0), ...notes];
  }
  const kernelOf = (/** @type {Lacking} */ { kernel }) => kernel.name;
  const deviceOf = (/** @type {Lacking} */ { gap }) => nameOf(gap.device);
  const byDevice = ranking(
    "device",
    filter,
    gaps,
    deviceOf,
    kernelOf,
    (some) => `gaps in ${count(groupBy(some, kernelOf).size, "kernel")}`,
  );
  const byKernel = ranking(
    "kernel",
    filter,
    gaps,
    kernelOf,
    deviceOf,
    (some) =>
      `${count(groupBy(some, deviceOf).size, "device")}; ${lossText("the global fallback", some[0].kernel.loss)}`,
  );
  return [
    ...intro,
    el("div.columns", el("section", el("h3", "Devices"), byDevice), el("section", el("h3", "Kernels"), byKernel)),
    ...notes,
  ];
}

/**
 * @param {string} fallback
 * @param {string | null} loss
 */
function lossText(fallback, loss) {
  return loss === null ? "the loss is unknown, since no two devices share a problem" : `${fallback} ${loss}`;
}

/**
 * Groups of gaps, the weightiest first.
 * @param {Lacking[]} gaps
 * @param {(gap: Lacking) => string} nameIn
 */
function ranked(gaps, nameIn) {
  return [...groupBy(gaps, nameIn)]
    .map(([name, some]) => ({ name, some, weight: sum(some.map((gap) => gap.weight)) }))
    .sort((a, b) => b.weight - a.weight);
}

/**
 * @param {string} key
 * @param {Filter} filter
 * @param {Lacking[]} gaps
 * @param {(gap: Lacking) => string} outer
 * @param {(gap: Lacking) => string} inner
 * @param {(gaps: Lacking[]) => string} describe
 */
function ranking(key, filter, gaps, outer, inner, describe) {
  const lack = (/** @type {Lacking} */ { kernel, gap, sizes }) => {
    const named = sizes
      .slice(0, EXAMPLES)
      .map((size) => size.replaceAll(" ", "\u00a0"))
      .join("; ");
    const rest = sizes.length > EXAMPLES ? ` and ${sizes.length - EXAMPLES} more` : "";
    const name = sheetName(kernel.sheets[gap.sheet]);
    return named
      ? el("div", name, el("small", `lacks ${named}${rest}`))
      : el("span.lack", `${name} `, chip(gap.status));
  };
  const line = (/** @type {{ name: string, some: Lacking[] }} */ { name, some }) => {
    const sorted = [...some].sort((a, b) => b.weight - a.weight);
    const [{ gap, kernel }] = sorted;
    return el(
      "div.line",
      link("devices", `${nameOf(gap.device)} ${narrowed(filter, kernel)}`, name),
      " ",
      ...sorted.map(lack),
      el("small.loss", lossText("such a fallback", gap.loss === null ? null : DATA.gaps.texts[gap.loss])),
    );
  };
  const all = ranked(gaps, outer);
  const open = all.length === 1;
  const entry = (/** @type {(typeof all)[0]} */ { name, some, weight }, /** @type {number} */ at) => {
    const bar = el("div.worth", mark("fill", 0, (100 * weight) / (all[0].weight || 1)));
    const summary = [el("b", `${at + 1}. ${name}`), " ", el("small", describe(some)), bar];
    return panel(`${key} ${name}`, summary, () => [list(`${key} ${name}`, ranked(some, inner), line, 20)], open);
  };
  return list(key, all, entry, 20);
}
