// Finds devices by name. A whole name is folded as a lookup folds it, and anything less is searched for as text.

/** Words that make another product of a name, whether or not the database or the catalogue has one with them. */
const VARIANTS = new Set(words("ti super xt xtx gre pro max ultra plus laptop notebook mobile oem se le pcie sxm nvl"));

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
 * @param {(subject: Subject, number: number) => string[]} keysOf
 * @returns {Map<string, number[]>} The devices that go by each key.
 */
function indexBy(keysOf) {
  const keys = (/** @type {number} */ device) => new Set(keysOf(DATA.subjects[device], device));
  const all = DEVICES.flatMap((device) => [...keys(device)].map((key) => ({ key, device })));
  return new Map([...groupBy(all, ({ key }) => key)].map(([key, same]) => [key, same.map(({ device }) => device)]));
}

/** The names that a lookup takes, then those without their series (`3080 Ti`). What follows the model always counts. */
const WHOLE_NAMES = [
  indexBy(({ keys }) => keys),
  indexBy(({ name, names }, device) =>
    [name, ...names]
      .flatMap((text) => {
        const { name } = fold(text);
        const model = words(name).findIndex((word) => /\d/.test(word));
        return ends(name).slice(0, Math.max(model, 0) + 1);
      })
      .filter((end) => !finder(end).test(GROUP_TEXTS[device]))
      .map(unspaced),
  ),
];

/**
 * The architecture that a name tells, folded.
 * @param {string} text
 */
function architectureOf(text) {
  const { name, note, vendor, architecture } = fold(text);
  return architecture || recognise(name, note, vendor)?.architecture;
}

/**
 * A name as an imported table would hold it, folded.
 * @param {string} text
 */
function cutName(text) {
  return fold(text.trim().slice(0, FOLDING.cut)).name;
}

/**
 * The devices that a lookup takes a name for. It needs the architecture to tell those with a generic name apart.
 * @param {string} text
 * @param {Map<string, number[]>} index
 */
function devicesNamed(text, index) {
  const { name, note, vendor, architecture, isGeneric } = fold(text);
  const [short, optional] = cutAt(name, patternsOf("Optional", vendor));
  const keys = [name, `${cutName(text)}~`, optional ? short : `${name}?`];
  const isOfVendor = (/** @type {number} */ device) => !vendor || [vendor, ""].includes(DATA.subjects[device].vendor);
  const namesakes = keys.map((key) => index.get(unspaced(key))?.filter(isOfVendor)).find((some) => some?.length) ?? [];
  if (namesakes.length === 0) return [];

  const guess = architectureOf(text) ?? "";
  const having = (/** @type {string} */ key) => namesakes.filter((it) => DATA.subjects[it].architecture === key);
  if (having(guess).length > 0) return having(guess);
  if (!isGeneric) return namesakes;
  return architecture || recognise(name, note, vendor)?.clue === "Note" ? [] : having("");
}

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
  const finders = typed.map((word) => finder(word));
  const isAround = typed.map(isGroupWord);
  const [first, last] = [isAround.indexOf(false), isAround.lastIndexOf(false)];
  for (const index of WHOLE_NAMES) {
    for (let start = 0; start <= (first < 0 ? typed.length : first); start++) {
      for (let end = typed.length; end > Math.max(start, last); end--) {
        const around = [...finders.slice(0, start), ...finders.slice(end)];
        const named = devicesNamed(typed.slice(start, end).join(" "), index);
        const found = named.filter((device) => around.every((word) => word.test(GROUP_TEXTS[device])));
        if (found.length > 0) return found;
      }
    }
  }
  return [];
}

/**
 * The group that an untuned name most likely belongs to, and whether the catalogue says so.
 * @param {Filter} filter
 * @returns {{ group: number | undefined, isListed?: boolean }}
 */
function suggestGroup({ typed, words: all }) {
  const [names, groups] = [all.flatMap(({ is }) => is?.name ?? []), all.flatMap(({ is }) => is?.group ?? [])];
  const text = searchable(groups.length > 0 ? [groups.join(" ")] : []);
  const isTyped = (/** @type {string} */ name) => finder(name).test(text);
  const vendors = GROUPS.filter((group) => isTyped(flagOf(group, "--vendor"))).map((it) => DATA.subjects[it].vendor);
  const told = vendors.length > 0 ? vendors : [fold(typed.join(" ")).vendor].filter(Boolean);
  const isProcessor = isTyped("CPU") || (!isTyped("GPU") && fold(typed.join(" ")).isProcessor);
  const isOfVendor = (/** @type {number} */ group) => told.length === 0 || told.includes(DATA.subjects[group].vendor);
  const possible = GROUPS.filter((group) => isOfVendor(group) && isProcessor === (flagOf(group, "--type") === "CPU"));
  const stated = GROUPS.filter(isOfVendor).find((group) => isTyped(flagOf(group, "--architecture")));
  if (stated !== undefined) return { group: stated };
  const architecture = architectureOf(typed.join(" ")) || architectureOf(names.join(" "));
  const listed = possible.find((group) => architecture && DATA.subjects[group].architecture === architecture);
  if (listed !== undefined) return { group: listed, isListed: true };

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
