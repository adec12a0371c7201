// Draws the view that the address names, again on each key and each link.

/** @type {Map<string, [title: string, draw: (filter: Filter, group: string | null) => Child[]]>} */
const VIEWS = new Map([
  ["devices", ["Devices", devicesView]],
  ["gaps", ["Tune next", gapsView]],
  ["doubts", ["Looks wrong", doubtsView]],
  ["fallbacks", ["Fallbacks", fallbacksView]],
  ["runs", ["Runs", runsView]],
]);

const INPUT = /** @type {HTMLInputElement} */ (document.getElementById("filter"));

/** A filter may also come as report.html?filter=H100. */
function state() {
  return new URLSearchParams(location.hash.slice(1) || location.search);
}

/**
 * The address of a view of what is typed.
 * @param {string} view
 * @param {string | null} group The one that the reader picked for an untuned device.
 */
function addressOf(view, group) {
  return address({ view, filter: INPUT.value, ...(group === null ? {} : { group }) });
}

/**
 * How the filter was understood.
 * @param {Filter} filter
 * @param {string} view
 * @returns {Child[]}
 */
function reading(filter, view) {
  if (!INPUT.value.trim()) return [];
  const names = filter.kernels.map(({ name }) => name);
  const files = [...new Set(filter.words.flatMap(({ is }) => is?.files ?? []))];
  const parts = [
    filter.exact === undefined
      ? filter.name && `${filter.devices.size} of ${count(DEVICES.length, "device")}`
      : nameOf(filter.exact),
    names.length < DATA.kernels.length && (names.length > 3 ? count(names.length, "kernel") : names.join(", ")),
    ...filter.precisions,
    ...filter.words.map(({ is, text }) => is?.term && text),
    ...filter.codes,
    files.length > 1 ? count(files.length, "file") : files[0],
    filter.runs && count(filter.runs.size, "run"),
  ];
  const aside = filter.words.filter(({ is }) => !is).map(({ text }) => text);
  const backend = aside.find((text) => BACKENDS.has(squashed(text)));
  const unknown = aside.filter((text) => text !== backend).map((text) => `“${text}”`);
  const longer = filter.isNamed && filter.typed.length > 0 ? devicesWith(filter.typed) : [];
  const others = longer.filter((device) => !filter.found.includes(device));
  const other = (/** @type {number} */ device) => link(view, `${nameOf(device)} ${filter.rest}`, nameOf(device));
  return [
    `${parts.filter(Boolean).join(" · ")} `,
    link(view, "", "Clear"),
    unknown.length > 0 &&
      el(
        "span.aside",
        `Set aside, since nothing here goes by it: ${unknown.join(", ")}. `,
        unknown.some((word) => !word.includes("=")) && untunedLink(INPUT.value, "Is it part of a device's name?"),
      ),
    backend !== undefined &&
      el(
        "span.aside",
        `Set aside, since no such device was tuned under it: “${backend}”. Its limits may rule out these rows, as `,
        command("lookup", "KERNEL", "--backend", backend),
        " tells.",
      ),
    others.length > 0 && el("small", "Other devices with this in their names: ", ...someOf(others, other)),
  ];
}

/** @type {Filter} */
let shownFilter;

function draw() {
  const [asked, group] = [state().get("view") ?? "", state().get("group")];
  const view = VIEWS.has(asked) ? asked : "devices";
  const findings = findingsFor(shownFilter).length;
  const tab = (/** @type {[string, [string, unknown]]} */ [name, [title]]) => {
    const badge = name === "doubts" && findings > 0 && el("span.chip.warning", `${findings}`);
    const anchor = Object.assign(keyed(name, el("a", title, badge)), { href: addressOf(name, group) });
    if (name === view) anchor.setAttribute("aria-current", "page");
    return anchor;
  };
  document.getElementById("views")?.replaceChildren(...[...VIEWS].map(tab));
  document.getElementById("reading")?.replaceChildren(...el("p", ...reading(shownFilter, view)).childNodes);
  document.getElementById("view")?.replaceChildren(el("div", ...(VIEWS.get(view)?.[1](shownFilter, group) ?? [])));
  restorePlace();
}

/**
 * Takes a choice that the address does not hold.
 * @param {string} key
 * @param {unknown} value
 */
function choose(key, value) {
  notePlace();
  remember(key, value);
  draw();
}

function follow() {
  INPUT.value = state().get("filter") ?? "";
  shownFilter = readFilter(INPUT.value);
  draw();
}

INPUT.addEventListener("input", () => {
  const [old, text] = [shownFilter.name, state().get("filter") ?? ""];
  shownFilter = readFilter(INPUT.value);
  // The chosen group stays until the reader clears the box, or turns to another device.
  const goesOn = (/** @type {string} */ a, /** @type {string} */ b) => a.startsWith(b) || b.startsWith(a);
  const isSame = goesOn(text, INPUT.value) || (old !== "" && old === shownFilter.name);
  const isTuned = shownFilter.isNamed && shownFilter.name !== old;
  notePlace();
  forgetRows();
  save(addressOf(state().get("view") ?? "devices", INPUT.value && isSame && !isTuned ? state().get("group") : null));
  draw();
});
history.scrollRestoration = "manual";
addEventListener("popstate", () => {
  changeVisit();
  follow();
});
// For a reload, and for a way back from another site.
for (const event of ["scrollend", "beforeunload"]) {
  addEventListener(event, () => {
    notePlace();
    save();
  });
}
save();
follow();
