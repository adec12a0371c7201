// Finds devices by name. Folding names is tunedb's job: it embeds the spellings that a lookup takes.

/** Words that make another product of a name, whether or not the database or the catalogue has one with them. */
const VARIANTS = new Set("ti super xt xtx gre pro max ultra plus laptop mobile oem se le pcie sxm nvl".split(" "));

/**
 * The runs of letters and of digits in a text, without trademark signs: `rtx`, `3080`, `ti`.
 * @param {string} text
 */
function tokens(text) {
  return (
    unmarked(text)
      .toLowerCase()
      .match(/\p{L}+|\p{N}+/gu) ?? []
  );
}

/** @param {string} text */
function unmarked(text) {
  return text.replace(/\((?:r|tm|c)\)|[®™]/gi, " ");
}

/** @param {string} text */
function squashed(text) {
  return tokens(text).join("");
}

/** @param {string} text */
function words(text) {
  return text.split(/\s+/).filter(Boolean);
}

/**
 * Texts in the form that `finder` searches: ` rtx 3080 ti | nvidia `.
 * @param {string[]} texts
 */
function searchable(texts) {
  return texts.map((text) => ` ${tokens(text).join(" ")} `).join("|");
}

/**
 * Finds a word however it is spaced, but not within a longer word or number: `A10` is not in `A100`.
 * @param {string} word
 */
function finder(word, mayGoOn = false) {
  return new RegExp(` ${[...squashed(word)].join(" ?") || "#"}${mayGoOn ? "" : " "}`, "u");
}

const GROUP_TEXTS = DATA.subjects.map(({ group, generation }) => searchable([group, generation ?? ""]));
const NAME_TEXTS = DATA.subjects.map(({ name, names }, subject) =>
  searchable([name, ...names].map((text) => `${flagOf(subject, "--vendor")} ${text}`)),
);
const ALL_GROUPS = [...new Set(GROUP_TEXTS)].join("|");
const ALL_NAMES = DATA.subjects
  .map(({ level, names }, subject) => (level === "device" ? NAME_TEXTS[subject] : searchable(names)))
  .join("|");

/**
 * @param {(subject: Subject, number: number) => string[]} namesOf
 * @returns {Map<string, number[]>} The devices that go by each squashed name.
 */
function indexBy(namesOf) {
  const keys = (/** @type {number} */ device) => new Set(namesOf(DATA.subjects[device], device).map(squashed));
  const all = DEVICES.flatMap((device) => [...keys(device)].map((key) => ({ key, device })));
  return new Map([...groupBy(all, ({ key }) => key)].map(([key, same]) => [key, same.map(({ device }) => device)]));
}

/**
 * The names that a lookup takes, also as file names spell them (`IntelRArcTMA770`), then those without their series
 * (`3080 Ti`). What follows the model always counts.
 */
const WHOLE_NAMES = [
  indexBy(({ name, names }) => [name, ...names].flatMap((text) => [text, text.replace(/[()]/g, "")])),
  indexBy(({ names }, device) =>
    names
      .flatMap((name) => {
        const all = words(name);
        const model = all.findIndex((word) => /\d/.test(word));
        return all.slice(0, model + 1).map((_, start) => all.slice(start).join(" "));
      })
      .filter((end) => !finder(end).test(GROUP_TEXTS[device])),
  ),
];

/**
 * Whether a word is a vendor, a type, an architecture or a generation.
 * @param {string} word
 */
function isGroupWord(word) {
  return finder(word).test(ALL_GROUPS);
}

/**
 * Whether some device or product has these words in its name.
 * @param {string} text
 */
function isInAName(text, mayGoOn = false) {
  return VARIANTS.has(text.toLowerCase()) || finder(text, mayGoOn).test(ALL_NAMES);
}

/**
 * The devices that have every word, in their names or their groups.
 * @param {string[]} typed
 * @param {boolean} mayGoOn Whether the last word may be unfinished.
 */
function devicesWith(typed, mayGoOn = false) {
  const finders = typed.map((word, at) => finder(word, mayGoOn && at === typed.length - 1));
  return DEVICES.filter((device) => finders.every((word) => word.test(NAME_TEXTS[device] + GROUP_TEXTS[device])));
}

/**
 * The devices whose whole name this is. Only words about their groups may stand around it.
 * @param {string[]} typed
 */
function devicesCalled(typed) {
  const [keys, finders] = [typed.map(squashed), typed.map((word) => finder(word))];
  const isAround = typed.map(isGroupWord);
  const [first, last] = [isAround.indexOf(false), isAround.lastIndexOf(false)];
  for (const index of WHOLE_NAMES) {
    for (let start = 0; start <= (first < 0 ? typed.length : first); start++) {
      for (let end = typed.length; end > Math.max(start, last); end--) {
        const around = [...finders.slice(0, start), ...finders.slice(end)];
        const named = index.get(keys.slice(start, end).join("")) ?? [];
        const found = named.filter((device) => around.every((word) => word.test(GROUP_TEXTS[device])));
        if (found.length > 0) return found;
      }
    }
  }
  return [];
}

/**
 * The group that an untuned name most likely belongs to, and the product in the catalogue that suggests it.
 * @param {string[]} typed
 * @returns {{ group: number | undefined, product?: string }}
 */
function suggestGroup(typed) {
  const text = searchable([typed.join(" ")]);
  const isTyped = (/** @type {string} */ name) => finder(name).test(text);
  const vendors = new Set(GROUPS.map((group) => flagOf(group, "--vendor")).filter(isTyped));
  const possible = GROUPS.filter((group) => vendors.size === 0 || vendors.has(flagOf(group, "--vendor")));
  const stated = possible.find((group) => isTyped(flagOf(group, "--architecture")));
  if (stated !== undefined) return { group: stated };
  const [best] = possible
    .flatMap((group) => productsOf(group))
    .filter(({ pattern }) => pattern.test(text))
    .sort((a, b) => b.product.length - a.product.length);
  if (best) return best;

  // Else the vendor whose tuned devices share the most words with the name.
  const brands = typed.flatMap(words).filter((word) => /\p{L}{3}/u.test(word));
  const kin = brands.flatMap((word) => devicesWith([word])).flatMap(lineage);
  const votes = groupBy(
    kin.filter((group) => possible.includes(group) && DATA.subjects[group].level === "vendor"),
    (group) => group,
  );
  const [likeliest] = [...votes].sort((a, b) => b[1].length - a[1].length);
  return { group: likeliest?.[0] ?? GROUPS.find((group) => DATA.subjects[group].level === "global") };
}

/** The catalogue's products of a group. A `#` in one stands for any digit. */
const productsOf = cached((/** @type {number} */ group) =>
  DATA.subjects[group].names.map((product) => {
    const letters = [...product].map((letter) => (letter === "#" ? "\\d" : squashed(letter))).filter(Boolean);
    return { group, product, pattern: new RegExp(` ${letters.join(" ?") || "#"} `, "u") };
  }),
);

const LONGEST_FIRST = SUBJECTS.map((subject) => ({ subject, name: searchable([nameOf(subject)]) }))
  .filter(({ name }) => name.trim())
  .sort((a, b) => b.name.length - a.name.length);

/**
 * The subjects that a text names. One that names a "GTX 1080 Ti" is not about the "GTX 1080".
 * @param {string} text
 */
function subjectsIn(text) {
  let rest = searchable([text]);
  return LONGEST_FIRST.flatMap(({ subject, name }) => {
    const before = rest;
    rest = rest.replaceAll(name, " | ");
    return rest === before ? [] : [subject];
  });
}
