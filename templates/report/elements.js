// Builds elements. Text only ever goes in as text nodes, so no name can become markup.

/** @typedef {Node | string | false | undefined} Child */

/** How many lines a list shows at first, and adds on each click. */
const PAGE = 50;

/**
 * @param {string} name A tag, then any classes: `td.number`.
 * @param {...Child} children
 */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/**
 * The address holds all the state, so that links can be shared and the back button works.
 * @param {Record<string, string>} state
 */
function address(state) {
  return `#${new URLSearchParams(state)}`;
}

/**
 * @param {string} view
 * @param {string} filter
 * @param {...Child} children
 */
function link(view, filter, ...children) {
  return Object.assign(el("a", ...children), { href: address({ view, filter: filter.trim() }) });
}

/**
 * A link to what a device without rows of its own gets.
 * @param {string} filter
 * @param {string} text
 */
function untunedLink(filter, text) {
  return Object.assign(el("a", text), { href: address({ view: "devices", filter: filter.trim(), group: "" }) });
}

/**
 * Links to the first few of some devices.
 * @param {number[]} devices
 * @param {(device: number) => Child} draw
 */
function someOf(devices, draw, most = 5) {
  const shown = devices.slice(0, most).flatMap((device, at) => [at > 0 && ", ", draw(device)]);
  return [...shown, devices.length > most && ` and ${devices.length - most} more`];
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * @param {Status} status
 * @param {string} [prefix]
 */
function chip(status, prefix = "") {
  return el(`span.chip.${status}`, prefix + STATUSES[status][0]);
}

/**
 * A configuration. What differs from the one before stands out.
 * @param {string} text
 * @param {string} [before]
 */
function params(text, before = text) {
  const same = pairsIn(before);
  return el("code.params", ...pairsIn(text).flatMap((pair) => [el(same.includes(pair) ? "span" : "b", pair), " "]));
}

/**
 * A command line for a POSIX shell.
 * @param {...string} args
 */
function command(...args) {
  const quote = (/** @type {string} */ arg) => (/^[\w.,=+:/-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`);
  return el("code.command", ["tunedb", ...args].map(quote).join(" "));
}

/**
 * Gives an element the name by which it is found again after a redraw.
 * @template {HTMLElement} T
 * @param {string} key
 * @param {T} element
 */
function keyed(key, element) {
  element.dataset.key = key;
  return element;
}

/**
 * @param {string} key
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
function menu(key, label, options, chosen, choose) {
  const select = keyed(key, document.createElement("select"));
  for (const [value, text] of options) select.append(new Option(text, value, false, value === chosen));
  select.ariaLabel = label;
  select.addEventListener("change", () => choose(select.value));
  return el("label", `${label} `, select);
}

/**
 * A panel whose content is only built when it opens.
 * @param {string} key
 * @param {Child[]} summary
 * @param {() => Child[]} content
 */
function panel(key, summary, content, usuallyOpen = false) {
  const details = document.createElement("details");
  const handle = keyed(key, el("summary", ...summary));
  const fill = () => details.childElementCount === 1 && details.append(el("div.inside", ...content()));
  details.append(handle);
  details.open = recall(`open ${key}`, usuallyOpen);
  if (details.open) fill();
  // The event `toggle` comes too late for a link that is followed at once.
  handle.addEventListener("click", () => {
    remember(`open ${key}`, !details.open);
    fill();
  });
  return details;
}

/**
 * Fills `list` a page at a time, and gives the button for the next.
 * @template T
 * @param {string} key
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {(item: T, index: number) => HTMLElement} draw
 */
function pager(key, list, items, draw, page = PAGE) {
  const button = keyed(`more ${key}`, el("button"));
  const show = (/** @type {number} */ rows) => {
    const shown = list.childElementCount;
    items.slice(shown, rows).forEach((item, at) => list.append(draw(item, shown + at)));
    button.textContent = `Show more (${(items.length - list.childElementCount).toLocaleString("en")} left)`;
    button.hidden = list.childElementCount === items.length;
  };
  button.addEventListener("click", () => {
    const shown = list.childElementCount;
    // The pages grow, so that the end of a long list is a few clicks away.
    remember(ROWS + key, 2 * shown + page);
    show(2 * shown + page);
    if (button.hidden) focusOn(list.children[shown]);
  });
  show(recall(ROWS + key, page));
  return button;
}

/**
 * @template T
 * @param {string} key
 * @param {T[]} items
 * @param {(item: T, index: number) => HTMLElement} draw
 */
function list(key, items, draw, page = PAGE) {
  const lines = el("div");
  return el("div.list", lines, pager(key, lines, items, draw, page));
}

/**
 * A table whose rows become cards on a narrow screen.
 * @template T
 * @param {string} key
 * @param {string} kind
 * @param {Child[]} headings
 * @param {T[]} items
 * @param {(item: T, index: number) => Child[][]} cells
 */
function table(key, kind, headings, items, cells, page = PAGE) {
  const body = el("tbody");
  const row = (/** @type {T} */ item, /** @type {number} */ index) =>
    el("tr", ...cells(item, index).map((cell) => el("td", ...cell)));
  const button = pager(key, body, items, row, page);
  const head = headings.length > 0 && el("thead", el("tr", ...headings.map((heading) => el("th", heading))));
  return el("div", el(`table.cards.${kind}`, head, body), button);
}

/**
 * A box that scrolls by itself, also from the keyboard.
 * @param {string} key
 * @param {...Child} children
 */
function scroller(key, ...children) {
  return Object.assign(keyed(key, el("div.scroll", ...children)), { tabIndex: 0 });
}

/**
 * Part of a plot, placed in percent of its width.
 * @param {string} kind
 * @param {number} from
 */
function mark(kind, from, to = from) {
  const element = el(`i.${kind}`);
  element.style.left = `${from}%`;
  if (to > from) element.style.width = `${to - from}%`;
  return element;
}

/** @param {...string} labels */
function axis(...labels) {
  return el("div.axis", ...labels.map((label) => el("span", label)));
}

/**
 * Says why a section is empty.
 * @param {Filter} filter
 * @param {string} unfiltered The reason if the whole database has nothing to show.
 * @param {boolean} isFilteredOut
 */
function empty(filter, unfiltered, isFilteredOut) {
  if (!isFilteredOut) return el("p.empty", unfiltered);
  if (filter.devices.size > 0 || !filter.name) return el("p.empty", "Nothing here matches the filter.");
  const text = `${filter.name} ${filter.rest}`;
  return el(
    "p.empty",
    `No known device matches “${filter.name}”. `,
    link("devices", text, "See what it would get"),
    ".",
  );
}

/**
 * What `tunedb check` says of some runs, once for each code.
 * @param {Run[]} runs
 */
function warnings(runs) {
  const doubts = groupBy(
    runs.flatMap(({ id }) => DOUBTS.get(id) ?? []),
    ({ finding }) => finding.code,
  );
  return [...doubts].flatMap(([code, all]) => [
    " ",
    link("doubts", [...new Set(all.map(({ id }) => id))].join(" "), el("span.chip.warning", code)),
  ]);
}
