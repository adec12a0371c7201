// Which devices have which rows, and where a name that nobody tuned belongs.

/** The grid is drawn again on each key, and its rows are wide. */
const GRID_PAGE = 40;
/** More devices than this have a series in common, and no model. */
const MOST_SIMILAR = 12;

/**
 * @param {Filter} filter
 * @param {string | null} chosen The name of the group that the reader picked for an untuned device.
 * @returns {Child[]}
 */
function devicesView(filter, chosen) {
  if (DATA.kernels.length === 0)
    return [el("p.empty", "The database has no runs yet. Add some with ", command("update", "FILES"), ".")];
  if (chosen !== null) return untuned(filter, chosen);
  const asked = `${filter.name} ${filter.rest}`;
  const [first, second] = filter.devices;
  const subject = filter.exact ?? (filter.runs && !filter.name && second === undefined ? first : undefined);
  if (subject !== undefined) {
    const isShort = filter.name !== "" && squashed(filter.name) !== squashed(nameOf(subject));
    return [
      isShort &&
        el(
          "p.hint",
          `“${filter.name}” is taken for ${nameOf(subject)}. Is yours another? `,
          untunedLink(asked, "See what an untuned device gets"),
          ".",
        ),
      ...answersOf(filter, subject),
    ];
  }
  // A model may be the reader's device, though tuned ones have it in their longer names.
  const hasModel = filter.words.some(({ is }) => /\d/.test(is?.name ?? ""));
  const isProduct =
    !filter.isNamed && filter.found.length <= MOST_SIMILAR && (hasModel || suggestGroup(filter).isListed);
  if (isProduct || (filter.name && filter.found.length === 0)) return untuned(filter, null);
  return [
    el("h2", "What each device gets"),
    el(
      "p",
      "Pick a device or a cell for its parameters. A number counts precisions and sets of keys. ",
      untunedLink(asked, "See what an untuned device gets"),
      ".",
    ),
    ...coverage(filter),
  ];
}

/** @param {Filter} filter */
function coverage(filter) {
  const isAsked = (/** @type {Kernel} */ kernel) =>
    filter.sheets(kernel).length > 0 || (filter.terms.size === 0 && !filter.runs);
  const kernels = filter.kernels.filter(isAsked);
  if (kernels.length === 0 || filter.devices.size === 0)
    return [el("p.empty", "No device has rows that match the filter.")];
  const order = /** @type {Status[]} */ (Object.keys(STATUSES));
  const sizeCount = cached((/** @type {Kernel} */ kernel) =>
    sum(
      filter
        .sheets(kernel)
        .map((sheet) => sizesOf(sheet, kernel).filter((size) => hasSize(filter, kernel, sheet, size)).length),
    ),
  );
  const used = new Set();
  const legend = el("p.legend");
  const cell = (/** @type {number} */ device, /** @type {Kernel} */ kernel) => {
    const sheets = filter.sheets(kernel);
    const blocks = sheets.map((sheet) => answersIn(filter, kernel, sheet, device));
    const statuses = blocks.map((block) => statusOf(kernel, block));
    const inUse = sheets.map(
      ({ precision }) => precision === "any" || DATA.subjects[device].precisions.includes(precision),
    );
    const isIdle = (/** @type {number} */ at) => !inUse[at] && inUse.includes(true);
    const rank = (/** @type {number} */ at) => order.indexOf(statuses[at]) + (isIdle(at) ? order.length : 0);
    const kinds = [...groupBy([...blocks.keys()], rank)].sort((a, b) => a[0] - b[0]);
    const chips = kinds.map(([, [at, ...others]]) => {
      const element = chip(statuses[at], kinds.length > 1 ? `${others.length + 1} ` : "");
      element.classList.toggle("idle", isIdle(at));
      used.add(statuses[at]).add(isIdle(at) && "idle");
      return element;
    });
    const own = blocks.flatMap((block, at) => (isOwn(statuses[at]) || statuses[at] === "partial" ? block : [])).length;
    const sizes = kernel.axes.length > 0 && own > 0 && el("small", `${own} of ${count(sizeCount(kernel), "size")}`);
    const loans = borrowed(filter, kernel).map(({ source }) => el("small", `from ${source}`));
    const content = chips.length + loans.length > 0 ? [...chips, sizes, ...loans] : [el("small", "no rows")];
    return el("td", link("devices", `${nameOf(device)} ${narrowed(filter, kernel)}`, ...content));
  };
  const row = (/** @type {number} */ device) => {
    const name = link("devices", `${nameOf(device)} ${filter.rest}`, nameOf(device));
    const cells = kernels.map((kernel) => cell(device, kernel));
    const meanings = order
      .filter((status) => used.has(status))
      .map((status) => el("span", chip(status), ` ${STATUSES[status][1]}`));
    legend.replaceChildren(
      ...meanings,
      used.has("idle") ? "without colour: in a precision that the device never ran" : "",
    );
    return el("tr", el("th", name, el("small", DATA.subjects[device].group)), ...cells);
  };
  const heading = (/** @type {Kernel} */ kernel) => {
    const pieces = kernel.name.split(/(?<=_)/).flatMap((piece) => [piece, el("wbr")]);
    return el("th", link("devices", `${filter.name} ${narrowed(filter, kernel)}`, ...pieces));
  };
  const head = el("thead", el("tr", el("th", count(filter.devices.size, "device")), ...kernels.map(heading)));
  const body = el("tbody");
  const button = pager("devices", body, [...filter.devices], row, GRID_PAGE);
  return [legend, scroller("devices", el("table.grid", head, body)), button];
}

/**
 * The words that are not about devices, for just one of their kernels.
 * @param {Filter} filter
 * @param {Kernel} kernel
 */
function narrowed(filter, kernel) {
  const kept = filter.words.filter(({ is }) => is && !(is.name ?? is.group ?? is.backend ?? is.kernels));
  return [kernel.name, ...kept.map(({ text }) => text)].join(" ");
}

/**
 * @param {Filter} filter
 * @param {string | null} chosen
 */
function untuned(filter, chosen) {
  const said = filter.words.filter(({ is }) => !is || (is.name ?? is.group));
  const name = chosen === null ? filter.name : said.map(({ text }) => text).join(" ");
  const guess = suggestGroup(filter);
  const group = GROUPS.find((group) => nameOf(group) === chosen) ?? guess.group;
  if (group === undefined) return [];
  const options = [...GROUPS]
    .sort((a, b) => DATA.subjects[a].group.localeCompare(DATA.subjects[b].group, "en", { numeric: true }))
    .map((other) => /** @type {[string, string]} */ ([nameOf(other), nameOf(other)]));
  const pick = (/** @type {string} */ picked) => (location.hash = addressOf("devices", picked));
  // The tuned devices whose whole name is the start of this one.
  const shorter = filter.typed.map((_, at) => devicesCalled(filter.typed.slice(0, filter.typed.length - at)));
  const similar = shorter.find((devices) => devices.length > 0) ?? [];
  const other = (/** @type {number} */ device) => link("devices", `${nameOf(device)} ${filter.rest}`, nameOf(device));
  // Unless the catalogue knows the name, the reader may still be typing it.
  const longer = filter.isNamed || !filter.name ? [] : devicesWith(filter.typed, !guess.isListed);
  const isPlaced = guess.group !== undefined && DATA.subjects[guess.group].level === "architecture";
  const basis =
    guess.isListed && guess.group !== undefined
      ? `The catalogue of hardware lists it under ${DATA.subjects[guess.group].group}.`
      : !isPlaced && "This page does not know its architecture, so pick the narrowest group that holds it.";
  return [
    el(
      "div.hint",
      longer.length > 0 &&
        el(
          "p",
          el("b", `Tuned devices with “${filter.name}” in their names: `),
          ...someOf(longer, other, MOST_SIMILAR),
          ".",
        ),
      name !== "" &&
        el(
          "p",
          (!filter.isNamed || name !== filter.name) &&
            el("b", `No tuned device is called${longer.length > 0 ? " just" : ""} “${name}”. `),
          basis,
        ),
      similar.length > 0 && el("p", "If it is a name for a tuned device, see ", ...someOf(similar, other), "."),
      el("p", menu("group", "Treat it as", options, nameOf(group), pick)),
      el(
        "p",
        "A device id or a stated architecture may lead elsewhere, which this command tells:  ",
        command("identify", name || "NAME"),
      ),
    ),
    ...answersOf(filter, group),
  ];
}
