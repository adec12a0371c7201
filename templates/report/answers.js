// One device's parameters, kernel by kernel, with the reasons for them.

/** A list of no more sizes than this starts open. */
const SHORT_LIST = 6;
const FEW_KERNELS = 4;

/**
 * @param {Filter} filter
 * @param {number} subject
 * @returns {Child[]}
 */
function answersOf(filter, subject) {
  const { name, group, level } = DATA.subjects[subject];
  const hasTerms = (/** @type {Kernel} */ kernel) =>
    [...filter.terms.keys()].every((term) => problemNames(kernel).has(term));
  const kernels = filter.kernels.filter(hasTerms);
  const inDoubt = groupBy(
    RUNS.filter((run) => run.device === subject && DOUBTS.has(run.id)),
    (run) => run.kernel,
  );
  const sized = kernels.filter(({ axes }) => axes.length > 0);
  const section = (/** @type {Kernel} */ kernel) => {
    const sheets = filter.sheets(kernel);
    const answer = (/** @type {Sheet} */ sheet) => {
      const [[, number]] = kernel.blocks[sheet.blocks[subject]];
      const { status, params: text } = kernel.answers[number];
      return [
        [sheetName(sheet)],
        [chip(status)],
        [params(kernel.texts[text])],
        reasons(kernel, sheet, subject, [], number),
      ];
    };
    const ask = (/** @type {string | undefined} */ precision) => {
      const keys = filter.words.filter(({ is }) => new Map(unsetKeys(kernel)).has(is?.term?.[0] ?? ""));
      const sheet = { precision: precision ?? "any", keys: keys.map(({ text }) => text), blocks: [] };
      return command("lookup", ...question(kernel, sheet, subject, typedSize(filter, kernel)));
    };
    const loans = borrowed(filter, kernel).map(({ precision, source }) =>
      el("p", `Nobody measured ${precision}, so it takes fallbacks from ${source}: `, ask(precision)),
    );
    const isUnknown = sheets.length === 0 && loans.length === 0 && kernel.sheets.length > 0;
    const doubted = (inDoubt.get(kernel) ?? []).filter((run) => matches(filter, runTopic(run)));
    const doubts = [...groupBy(doubted, (run) => run.precision)].flatMap(([precision, runs]) => [
      ` ${precision}`,
      ...warnings(runs),
    ]);
    // Sheets of one size start open. Of the others, the one with the most rows of its own does, unless there are many kernels.
    const shown = sheets.map((sheet) => {
      const all = answersIn(filter, kernel, sheet, subject);
      return { sheet, sizes: all.length, own: all.filter(([, number]) => isOwn(kernel.answers[number].status)).length };
    });
    const [fullest] = [...shown].sort((a, b) => b.own - a.own || b.sizes - a.sizes);
    const isOpen = (/** @type {typeof fullest} */ one) =>
      one.sizes === 1 ||
      (one === fullest && (sized.length === 1 || (sized.length <= FEW_KERNELS && (one.own > 0 || shown.length === 1))));
    const tables =
      kernel.axes.length > 0
        ? shown.map((one) => bySize(filter, kernel, one.sheet, subject, isOpen(one)))
        : [table(kernel.name, "answers", [], sheets, answer)];
    return el(
      "section",
      el("h3", kernel.name),
      kernel.gap ? el("p.empty", kernel.gap) : undefined,
      doubts.length > 0 && el("p", "Runs in doubt:", ...doubts),
      ...tables,
      ...loans,
      isUnknown &&
        el("p", "Nobody tuned such a problem, so a near row or a fallback answers: ", ask(filter.precisions[0])),
    );
  };
  const groups = lineage(subject)
    .slice(1)
    .flatMap((wider) => [" › ", link("devices", `${nameOf(wider)} ${filter.rest}`, nameOf(wider))]);
  return [
    el("h2", level === "device" ? `What ${name} gets` : `The fallbacks for ${name}`),
    el("p", level === "device" ? group || "Vendor unknown" : "For devices without rows of their own", ...groups),
    ...(kernels.length > 0
      ? kernels.map(section)
      : [el("p.empty", "No kernel that matches has rows by those sizes or keys.")]),
  ];
}

/**
 * The size in the filter, with a gap for each axis that it leaves open.
 * @param {Filter} filter
 * @param {Kernel} kernel
 */
function typedSize(filter, kernel) {
  return kernel.axes.map((axis) => `${axis}=${filter.terms.get(axis.toLowerCase())?.[0] ?? "…"}`);
}

/**
 * @param {Kernel} kernel
 * @param {Sheet} sheet
 * @param {number} subject
 * @param {string[]} size
 */
function question(kernel, sheet, subject, size) {
  const precision = sheet.precision === "any" ? [] : ["--precision", sheet.precision];
  const keys = sheet.keys.flatMap((key) => ["--key", key]);
  const sizes = size.length > 0 ? ["--size", size.join(",")] : [];
  return [kernel.name, ...DATA.subjects[subject].flags.flat(), ...precision, ...keys, ...sizes];
}

/**
 * @param {Kernel} kernel
 * @param {Sheet} sheet
 * @param {number} subject
 * @param {number[]} size
 * @param {number} answer
 */
function reasons(kernel, sheet, subject, size, answer) {
  const why = kernel.answers[answer].why.map((text) => kernel.texts[text]).join("; ");
  return [
    panel(`why ${kernel.name} ${sheetName(sheet)} ${size}`, [why], () => [
      "For the runners-up and the runs: ",
      command("explain", ...question(kernel, sheet, subject, sizeTerms(kernel, size))),
    ]),
  ];
}

/**
 * Which configuration wins where.
 * @param {Filter} filter
 * @param {Kernel} kernel
 * @param {Sheet} sheet
 * @param {number} subject
 * @param {boolean} open
 */
function bySize(filter, kernel, sheet, subject, open) {
  const key = `${kernel.name} ${sheetName(sheet)}`;
  const asked = answersIn(filter, kernel, sheet, subject);
  const points = asked.map(([size, answer]) => ({
    size: kernel.sizes[size],
    answer,
    params: kernel.answers[answer].params,
  }));

  const listOf = (/** @type {string} */ name, /** @type {Point[]} */ some) => {
    // Neighbours on the last axis that have one answer share a line.
    /** @type {(Point & { shape: string, last: number[] })[]} */
    const lines = [];
    for (const point of some) {
      const [shape, before] = [sizeTerms(kernel, point.size).slice(0, -1).join(" "), lines.at(-1)];
      if (before?.shape === shape && before.answer === point.answer) before.last.push(...point.size.slice(-1));
      else lines.push({ ...point, shape, last: point.size.slice(-1) });
    }
    return table(name, "answers.sized", [], lines, ({ shape, size, last, answer, params: text }, at) => [
      [`${shape} `, el("b", `${kernel.axes.at(-1)}=${last.join(", ")}`)],
      [chip(kernel.answers[answer].status)],
      [swatch(kernel, text), " ", params(kernel.texts[text], kernel.texts[lines[Math.max(at - 1, 0)].params])],
      reasons(kernel, sheet, subject, size, answer),
    ]);
  };
  const content = () => {
    const picture = drawSizes(key, kernel, points, listOf);
    const all = () => [listOf(`${key} list`, points)];
    return [
      picture,
      picture ? panel(`${key} list`, ["Every size, with its reason"], all, points.length <= SHORT_LIST) : all()[0],
      el(
        "p",
        points.length === 0 ? "It has no row at that size, so" : "At other sizes",
        " a near row or a fallback answers: ",
        command("lookup", ...question(kernel, sheet, subject, typedSize(filter, kernel))),
      ),
    ];
  };
  const counts = ` ${count(points.length, "size")}, ${count(winnersOf(points).length, "configuration")}`;
  const summary = [
    el("b", sheetName(sheet)),
    " ",
    chip(statusOf(kernel, asked)),
    points.length > 0 && el("small", counts),
  ];
  return panel(key, summary, content, open);
}
