// Keeps what the address does not: open panels, rows shown, choices, scroll and focus, for each step of the history.

/**
 * @typedef {object} Visit
 * @property {number} id
 * @property {Map<string, unknown>} kept
 * @property {Map<string, [left: number, top: number]>} scrolls By the box's key; the window has the empty one.
 * @property {[sign: string, index: number] | undefined} focus
 */

/** The start of the key for how many rows a list shows. */
const ROWS = "rows ";

/** Each step of the history also holds a copy for a reload, but that cannot be brought up to date once it is left. */
const VISITS = /** @type {Map<number, Visit>} */ (new Map());
let visit = visitHere();

/** @returns {Visit} */
function visitHere() {
  const saved = VISITS.get(history.state?.id) ?? history.state;
  const here = saved ?? { id: Math.random(), kept: new Map(), scrolls: new Map(), focus: undefined };
  VISITS.set(here.id, here);
  return here;
}

/**
 * @template T
 * @param {string} key
 * @param {T} usual
 */
function recall(key, usual) {
  return /** @type {T} */ (visit.kept.get(key) ?? usual);
}

/**
 * @param {string} key
 * @param {unknown} value
 */
function remember(key, value) {
  visit.kept.set(key, value);
  save();
}

/** @param {string} [url] Another address for this step. */
function save(url) {
  history.replaceState(visit, "", url);
}

/** Long lists would make each key slow. */
function forgetRows() {
  for (const key of visit.kept.keys()) if (key.startsWith(ROWS)) visit.kept.delete(key);
}

/**
 * What an element has in common with the one that replaces it.
 * @param {HTMLElement} element
 */
function signOf(element) {
  return `${element.tagName} ${element.dataset.key ?? (element.id || element.textContent)}`;
}

/** @param {string} sign */
function elementsLike(sign) {
  const all = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(sign.split(" ")[0]));
  return [...all].filter((element) => signOf(element) === sign);
}

function scrollers() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".scroll"))];
}

/** Notes the scroll and the focus. */
function notePlace() {
  visit.scrolls = new Map(scrollers().map((box) => [box.dataset.key ?? "", [box.scrollLeft, box.scrollTop]]));
  visit.scrolls.set("", [scrollX, scrollY]);
  const active = document.activeElement;
  const sign = active instanceof HTMLElement && active !== document.body ? signOf(active) : undefined;
  visit.focus = sign === undefined ? undefined : [sign, elementsLike(sign).findIndex((other) => other === active)];
}

/** Puts them back. If what had the focus is gone, the view's heading takes it. */
function restorePlace() {
  for (const box of scrollers()) box.scrollTo(...(visit.scrolls.get(box.dataset.key ?? "") ?? [0, 0]));
  scrollTo(...(visit.scrolls.get("") ?? [0, 0]));
  if (visit.focus) focusOn(elementsLike(visit.focus[0])[visit.focus[1]] ?? document.querySelector("main h2, main p"));
}

/** @param {Element | null} element */
function focusOn(element) {
  if (!(element instanceof HTMLElement)) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** Leaves one step of the history for the one that the browser has gone to. A new one starts with the old one's focus. */
function changeVisit() {
  notePlace();
  const { focus } = visit;
  visit = visitHere();
  // A link in the view leads to other content, in which the same text would be another link.
  const isLink = document.activeElement?.matches("main a");
  if (history.state === null) visit.focus = isLink ? ["H2", 0] : focus;
  save();
}
