// Folds a typed name in the steps of src/runtime/, by the lists and rules that tunedb embeds from there. A browser test
// compares the two. A key is letters and digits in lower case, with a space before each further word.

const FOLDING = DATA.folding;
const RULES = groupBy(FOLDING.rules, ({ clue }) => clue);
const PLACING = FOLDING.rules.filter(({ clue }) => ["Word", "Note", "Id", "Product"].includes(clue));

/**
 * What the signs of a pattern stand for. A word also ends where digits meet letters, and before a size of memory.
 * @type {Record<string, string>}
 */
const SIGNS = {
  "#": " ?\\d",
  "?": " ?[^ ]",
  "*": ".*?",
  $: "$",
  ".": "(?:$|(?= |\\d(?: ?\\d)? ?g ?b)|(?<=\\d)(?=\\D)|(?<=\\D)(?=\\d))",
};

/** Finds patterns at a key's start, and after it. One marked `!` is an exception to those that follow. */
const compiled = cached((/** @type {string} */ patterns) => {
  const one = (/** @type {string} */ pattern) => [...pattern].map((sign) => SIGNS[sign] ?? ` ?${sign}`).join("");
  const any = words(patterns).reduceRight(
    (rest, pattern) => (pattern[0] === "!" ? `(?!${one(pattern.slice(1))})(?:${rest})` : `${one(pattern)}|${rest}`),
    "(?!)",
  );
  return { start: new RegExp(`^(?:${any})`), later: new RegExp(`(?<=.)(?:${any})`) };
});

/** A name that was cut may never close its bracket. */
const BRACKET = /[([]([^)\]]*)[)\]]?/g;

/** @param {string} text */
function words(text) {
  return text.split(/\s+/).filter(Boolean);
}

/** @param {string} text */
function keyOf(text) {
  const spaced = text.replace(/(?<=\d)\+/g, "plus ").replace(/(?<=[a-z])(?=[A-Z])/g, " ");
  return words(spaced.toLowerCase().replace(/[^\p{Alphabetic}\p{N}]/gu, " ")).join(" ");
}

/** @param {string} key */
function unspaced(key) {
  return key.replaceAll(" ", "");
}

/**
 * The key from each of its words on.
 * @param {string} key
 */
function ends(key) {
  return words(key).map((_, at, all) => all.slice(at).join(" "));
}

/**
 * The start of a key that some patterns match.
 * @param {string} key
 * @param {string} patterns
 */
function matched(key, patterns) {
  return compiled(patterns).start.exec(key)?.[0] || undefined;
}

/**
 * The key without the patterns at its start, unless nothing would be left.
 * @param {string} key
 * @param {string} patterns
 * @returns {string}
 */
function after(key, patterns) {
  const rest = key.slice(matched(key, patterns)?.length ?? key.length).trim();
  return rest ? after(rest, patterns) : key;
}

/**
 * The key up to where the patterns first match, and the rest.
 * @param {string} key
 */
function cutAt(key, patterns = "") {
  const at = compiled(patterns).later.exec(key)?.index ?? key.length;
  return [key.slice(0, at).trim(), key.slice(at).trim()];
}

/**
 * @param {string} clue
 * @param {string} key
 */
function ruleFor(clue, key) {
  return RULES.get(clue)?.find(({ patterns }) => matched(key, patterns));
}

/**
 * @param {string} clue
 * @param {string} vendor
 */
function patternsOf(clue, vendor) {
  return RULES.get(clue)?.find((rule) => rule.vendor === vendor)?.patterns;
}

/**
 * The text from the start of the innermost name on. ANGLE names the vendor first.
 * @param {string} text
 * @returns {string}
 */
function unwrapped(text) {
  const [, wrapper = "", inside = ""] = text.match(/^([^(]*)\((?:[^(,]*,)?(.*)/) ?? [];
  return matched(keyOf(wrapper), FOLDING.wrappers) ? unwrapped(inside.trim()) : text;
}

/**
 * Takes a name apart, as `read_name` does.
 * @param {string} name Without spaces around it.
 */
function readName(name) {
  let text = unwrapped(name);
  const isWrapped = text !== name;
  for (const driver of FOLDING.pocl) if (text.startsWith(driver)) text = text.slice(driver.length);
  const rest = text.replace(/^[a-z\d_-]*-/, "");
  const unnumbered = rest.replace(/^\d+/, "").toLowerCase();
  if (/\d/.test(rest) && FOLDING.makers.some((maker) => unnumbered.startsWith(maker))) text = rest;
  text = text.replace(new RegExp(`(${FOLDING.buses.join("|")}).*`, "i"), "");
  if (isWrapped) text = text.match(`^(?:${BRACKET.source}|[^,)])*`)?.[0] ?? "";

  let note = "";
  text = text.replace(BRACKET, (_, /** @type {string} */ inside) => {
    const key = keyOf(inside);
    const isNote = ends(key).some((end) => matched(end, FOLDING.notes));
    if (isNote) note ||= key;
    return isNote || /^(r|tm|c)$/.test(key) ? " " : ` ${key} `;
  });
  const marks = new RegExp(`(?<=[a-z])TM|(?<=${FOLDING.registered.join("|")})R(?=[^a-z])`, "g");
  const whole = keyOf(text.replace(marks, " "));
  const vendor = ends(whole).flatMap((end) => ruleFor("Brand", end) ?? [])[0]?.vendor ?? "";
  let [product] = cutAt(after(whole, FOLDING.leading), FOLDING.flags);
  if (!note || note.startsWith("0x")) {
    const [head, tail] = cutAt(product, patternsOf("Tail", vendor));
    [product, note] = [head, tail || note];
  }
  return { product: product || name, note, vendor, isWrapped };
}

/**
 * The first rule of the catalogue that knows a device, and the architecture that it gives, as `recognise` does.
 * @param {string} name
 * @param {string} note
 * @param {string} vendor Readers shorten names, so without a vendor every rule is tried.
 */
function recognise(name, note, vendor) {
  const [noted, chip] = [note, name].map((key) => after(key, FOLDING.drivers));
  /** @type {Record<string, string[]>} */
  const keys = { Word: ends(name), Note: [noted, chip], Id: [noted], Product: [after(name, FOLDING.series)] };
  for (const rule of PLACING.filter((rule) => !vendor || !rule.vendor || rule.vendor === vendor)) {
    const [found] = keys[rule.clue].flatMap((key) => matched(key, rule.patterns) ?? []);
    if (found) return { clue: rule.clue, architecture: rule.means === "=" ? unspaced(found) : rule.means };
  }
  return undefined;
}

/** As `Folded::by`, for a query that has only a name. */
const fold = cached((/** @type {string} */ text) => {
  const { product, note, vendor, isWrapped } = readName(text.trim());
  let [name, architecture] = [product, ""];
  const model = ruleFor("Model", name);
  if (model) {
    architecture = ruleFor("Spelling", name)?.means || unspaced(name);
    name = model.means || architecture;
  }
  const generic = ruleFor("Generic", name);
  // With some vendors, each note on a generic name stands for a product.
  const isNoted = generic?.means && note && !note.startsWith("0x");
  if (isNoted) name += ` ${note}`;
  const isProcessor = Boolean(matched(name, FOLDING.software) ?? (!note && matched(name, FOLDING.processors)));
  return { name, note, vendor, architecture, isGeneric: generic !== undefined && !isNoted, isWrapped, isProcessor };
});
