// Splits what was typed into words, and tells what each of them means.

/**
 * @typedef {object} Meaning A word has one of these fields, or none if the page does not know it.
 * @property {string} [name] Part of a device's name.
 * @property {string} [group] A vendor, a type, an architecture or a generation.
 * @property {string} [backend]
 * @property {Kernel[]} [kernels]
 * @property {string[]} [precisions]
 * @property {[name: string, value: string]} [term] A size or a key.
 * @property {string[]} [codes] Of findings.
 * @property {string[]} [ids] Of runs.
 * @property {string[]} [files]
 *
 * @typedef {object} Word
 * @property {string} text As typed.
 * @property {string} before The punctuation that parts it from the last word.
 * @property {Meaning} [is]
 * @property {number} [subject] The one that has just this title.
 */

/** A shorter word is in too many kernels, codes, ids and files to be sought within them. */
const SHORTEST_PART = 4;
/** From this length on, a part of a run's id is no product's number. */
const SURE_ID = 6;
/** No question needs more, and the rest would only slow the page down. */
const MOST_NAME_WORDS = 32;

const PRECISIONS = new Map(Object.entries(DATA.precisions));
const VENDORS = new Map(Object.entries(DATA.vendors));
const CODES = [...new Set(DATA.findings.map(({ code }) => code))];
const FILES = [...new Set(RUNS.map((run) => run.source))];
const BACKENDS = new Set(
  ["cuda", "hip", "rocm", "opencl", "opengl", "vulkan", "metal", "dx12", "webgpu"].concat(
    DEVICES.map((device) => squashed(flagOf(device, "--backend"))).filter(Boolean),
  ),
);
/** These join the parts of a question, though some product has them in its name. */
const FILLERS = new Set("a and at for in of on the with".split(" "));

/**
 * Without case, and with spaces for the underscores of file names. Each letter keeps its place.
 * @param {string} text
 */
function plain(text) {
  const lower = (/** @type {string} */ letter) =>
    letter.toLowerCase().length === letter.length ? letter.toLowerCase() : letter;
  return text.replace(/\p{Lu}/gu, lower).replaceAll("_", " ");
}

const PLAIN_KERNELS = new Set(DATA.kernels.map(({ name }) => plain(name)));

/** Names that may hold spaces, commas or a kernel's name, and so are taken out whole; the longest first. */
const PHRASES = [
  ...SUBJECTS.map((subject) => ({ phrase: nameOf(subject), subject, files: undefined })),
  ...[...new Set(DEVICES.flatMap((device) => DATA.subjects[device].names))]
    .filter((name) => words(name).length > 1)
    .map((phrase) => ({ phrase, subject: undefined, files: undefined })),
  ...[...groupBy(FILES, (file) => file.replace(/.*[\\/]/, ""))]
    .filter(([phrase]) => /[\s,]/.test(phrase))
    .map(([phrase, files]) => ({ phrase, subject: undefined, files })),
]
  .map((entry) => ({ ...entry, phrase: plain(words(entry.phrase).join(" ")) }))
  .filter(({ phrase }) => phrase.trim() && !PLAIN_KERNELS.has(phrase))
  .sort((a, b) => b.phrase.length - a.phrase.length);

/** A size or a key, whose value may be in brackets or quotes. */
const TERM = /[^\s,;="'()[\]]+=(?:\[[^\]]*\]?|\([^)]*\)?|"[^"]*"?|[^\s,;"']*)/;
/** That, or a plain word. */
const WORD = new RegExp(`${TERM.source}|(?:\\((?:r|tm|c)\\)|[^\\s,;"'()[\\]/:])+`, "giu");

/**
 * @param {string} text With single spaces.
 * @param {typeof PHRASES} phrases
 * @returns {Word[]}
 */
function split(text, phrases) {
  const lower = plain(text);
  for (const { phrase, subject, files } of phrases) {
    for (let at = lower.indexOf(phrase); at >= 0; at = lower.indexOf(phrase, at + 1)) {
      const [head, tail] = [text.slice(0, at), text.slice(at + phrase.length)];
      if (!(files ? /(^|[\s"'\\/])$/ : /(^|[\s,;"'(])$/).test(head) || !/^($|[\s,;"')/])/.test(tail)) continue;
      const whole = text.slice(at, at + phrase.length);
      const word = {
        text: whole,
        before: head.match(/[\s,;(]*$/)?.[0] ?? "",
        subject,
        is: files ? { files } : { name: whole },
      };
      return [...split(files ? head.replace(/\S*$/, "") : head, phrases), word, ...split(tail, phrases)];
    }
  }
  /** @type {Word[]} */
  const found = [];
  let end = 0;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (index < end) continue;
    const path = text.slice(index).match(/^[^\s,;"']*(\/|\.[a-z])[^\s,;"']*/i)?.[0] ?? "";
    const files = path && !isInAName(path) ? filesLike(path) : [];
    const before = text.slice(end, index);
    found.push(files.length > 0 ? { text: path, before, is: { files } } : { text: word, before });
    end = index + (files.length > 0 ? path : word).length;
  }
  return found;
}

/**
 * The files at a path, which may be longer or shorter than the stored one; else those that have it in their names.
 * @param {string} text
 */
function filesLike(text) {
  const path = `/${text.toLowerCase()}`;
  const isSame = (/** @type {string} */ stored) => stored.endsWith(path) || path.endsWith(stored);
  const same = FILES.filter((file) => isSame(`/${file.toLowerCase()}`));
  return same.length > 0 ? same : FILES.filter((file) => file.toLowerCase().includes(path.slice(1)));
}

/**
 * A size or key in the form that is compared.
 * @param {string} pair
 * @returns {[name: string, value: string]}
 */
function termOf(pair) {
  const [name, ...value] = pair.toLowerCase().split("=");
  return [name, value.join("=").replace(/[\s"]/g, "")];
}

/**
 * The meaning of a word that is some known thing's whole name.
 * @param {string} text
 * @returns {Meaning | undefined}
 */
function exactMeaning(text) {
  const [lower, key] = [text.toLowerCase(), squashed(text)];
  const kernel = KERNELS.get(text) ?? DATA.kernels.find(({ name }) => key && squashed(name) === key);
  const precision = PRECISIONS.get(lower) ?? PRECISIONS.get(lower.replace(/[-_ ]/g, ""));
  const capability = lower.match(/^(?:sm|cc|compute)[-_]?(\d+)\.?(\d)[af]?$/);
  if (kernel) return { kernels: [kernel] };
  if (precision && key) return { precisions: [precision] };
  if (RUNS_BY_ID.has(lower)) return { ids: [lower] };
  if (CODES.includes(lower)) return { codes: [lower] };
  if (VENDORS.has(key)) return { group: VENDORS.get(key) };
  if (capability) return { group: `SM${capability[1]}.${capability[2]}` };
  return BACKENDS.has(key) ? { backend: key } : undefined;
}

/**
 * The meaning of a word that is part of a precision, a kernel's name, a code, a run's id or a file's name.
 * @param {string} text
 * @param {boolean} mayBeAModel Whether it follows a device's name.
 * @param {boolean} mayGoOn
 * @returns {Meaning | undefined}
 */
function partialMeaning(text, mayBeAModel, mayGoOn) {
  const lower = text.toLowerCase();
  const isLong = lower.length >= SHORTEST_PART;
  const isIn = (/** @type {string} */ name) =>
    isLong ? name.includes(lower) : name.split(/[-_]/).includes(lower) || (mayGoOn && name.startsWith(lower));
  const isNumber = /^\d+$/.test(lower);
  if (mayBeAModel && (lower.length === 1 || (isNumber && lower.length < SURE_ID))) return undefined;
  // Precisions are an open set, and a lookup takes one that nobody measured.
  if (/^(b?fp?|tf|u?int|float)\d/.test(lower) && !/^f[\da-f]{3,}$/.test(lower)) {
    const longer = [...new Set(PRECISIONS.values())].filter((precision) => precision.startsWith(lower));
    return { precisions: longer.length > 0 ? longer : [lower] };
  }
  const kernels = DATA.kernels.filter(({ name }) => isIn(name.toLowerCase()));
  if (kernels.length > 0) return { kernels };
  if (!isLong) return undefined;
  const codes = CODES.filter(isIn);
  if (codes.length > 0) return { codes };
  const ids = [...RUNS_BY_ID.keys()].filter((id) =>
    lower.length < SURE_ID ? id.startsWith(lower) : id.includes(lower),
  );
  if (ids.length > 0) return { ids };
  const files = isNumber ? [] : filesLike(text);
  return files.length > 0 ? { files } : undefined;
}

/**
 * @param {string} text
 * @returns {Word[]}
 */
function readWords(text) {
  const typed = words(text).join(" ");
  const lower = plain(typed);
  const phrases = PHRASES.filter(({ phrase }) => lower.includes(phrase));
  const all = split(typed, phrases).filter(({ text }) => !/^--[a-z]/.test(text) && unmarked(text).trim());
  // What a driver adds stands in brackets or after a slash, behind the model.
  let [hasModel, isNote] = [false, false];
  for (let at = 0; at < all.length; at++) {
    const [last, word, next] = [all[at - 1], all[at], all[at + 1]];
    isNote ||= hasModel && /[()[\]/:]/.test(word.before);
    const pair =
      next && !word.is && !next.is && next.before === " " ? exactMeaning(`${word.text} ${next.text}`) : undefined;
    if (pair?.group || pair?.precisions)
      Object.assign(word, { text: `${word.text} ${all.splice(at + 1, 1)[0].text}`, is: pair });
    word.is ??= meaningOf(word, word.before === " " ? last : undefined, isNote, !next);
    hasModel ||= /\d/.test(word.is?.name ?? word.is?.group ?? "");
  }
  const isNamed = all.some(({ is }) => is?.name);
  for (const word of all) {
    // With no other name in sight, a word with a digit is most likely the model of a device that nobody knows.
    if (!isNamed && !word.is && /^[^=]*\d[^=]*$/.test(word.text)) word.is = { name: word.text };
  }
  for (const word of all.filter(({ is }) => is?.name ?? is?.group).slice(MOST_NAME_WORDS)) word.is = undefined;
  return all;
}

/**
 * @param {Word} word
 * @param {Word | undefined} last The word before, if only a space parts them.
 * @param {boolean} isNote
 * @param {boolean} mayGoOn
 * @returns {Meaning | undefined}
 */
function meaningOf({ text, before }, last, isNote, mayGoOn) {
  if (text.includes("=")) return { term: termOf(text) };
  if (FILLERS.has(text) && !mayGoOn) return undefined;
  const name = isNote ? undefined : last?.is?.name;
  // The 64 of a Vega 64 is no precision.
  const start = name ?? (isNote || !/^\d+$/.test(text) ? undefined : last?.is?.group);
  if (start && isInAName(`${words(start).at(-1)} ${text}`) && !KERNELS.has(text) && !BACKENDS.has(squashed(text)))
    return { name: text };
  const exact = exactMeaning(text);
  if (exact) return exact;
  if (isNote && VARIANTS.has(text.toLowerCase()) && before.includes("(")) return { name: text };
  if (isGroupWord(text) && !(/^\d+$/.test(text) && (name || isNote))) return { group: text };
  if (!isNote && text.split(/[-_]/).every((piece) => isInAName(piece))) return { name: text };
  const partial = partialMeaning(text, name !== undefined, mayGoOn && !isNote);
  if (partial || isNote) return partial;
  // To set the Ti of a 3080 Ti aside would show another device, so what looks like more of a name stays with it.
  if (name && /[\p{Lu}\d]|^.$/u.test(text)) return { name: text };
  return mayGoOn && !name && isInAName(text, true) ? { name: text } : undefined;
}
