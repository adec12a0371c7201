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

const CODES = [...new Set(DATA.findings.map(({ code }) => code))];
const FILES = [...new Set(RUNS.map((run) => run.source))];
const BACKENDS = new Set(
  ["cuda", "hip", "rocm", "opencl", "opengl", "vulkan", "metal", "dx12", "webgpu"].concat(
    DEVICES.map((device) => squashed(flagOf(device, "--backend"))).filter(Boolean),
  ),
);
/** These join the parts of a question, though some product has them in its name. */
const FILLERS = new Set("a and at for in of on the with".split(" "));
const CONJUNCTIONS = new Set(["and", "or", "vs"]);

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
  ...[...groupBy(FILES, (file) => file.replace(/.*[\\/]/, ""))]
    .filter(([phrase]) => /[\s,]/.test(phrase))
    .map(([phrase, files]) => ({ phrase, subject: undefined, files })),
]
  .map((entry) => ({ ...entry, phrase: plain(words(entry.phrase).join(" ")) }))
  .filter(({ phrase }) => phrase.trim() && !PLAIN_KERNELS.has(phrase))
  .sort((a, b) => b.phrase.length - a.phrase.length);

/** A size or a key, whose value may be in brackets or quotes. */
const TERM = /[^\s,;="'()[\]]+=(?:\[[^\]]*\]?|\([^)]*\)?|"[^"]*"?|[^\s,;"']*)/;
/** That, or a plain word, which takes in a whole bracket. */
const WORD = new RegExp(`${TERM.source}|(?:${BRACKET.source}|[^\\s,;"'])+`, "giu");

/**
 * Whether a text closes every bracket that it opens.
 * @param {string} text
 */
function isClosed(text) {
  return text.split(/[([]/).length <= text.split(/[)\]]/).length;
}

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
      const isApart = (files ? /(^|[\s"'\\/])$/ : /(^|[\s,;"'])$/).test(head) && /^($|[\s,;"'])/.test(tail);
      if (!isApart || !isClosed(head)) continue;
      const whole = text.slice(at, at + phrase.length);
      const before = head.match(/[\s,;]*$/)?.[0] ?? "";
      const word = { text: whole, before, subject, is: files ? { files } : { name: whole } };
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
  const [lower, key] = [text.toLowerCase().replace(/^\((.+)\)$/, "$1"), squashed(text)];
  const kernel = KERNELS.get(text) ?? DATA.kernels.find(({ name }) => key && squashed(name) === key);
  const precision = PRECISIONS.get(lower) ?? PRECISIONS.get(lower.replace(/[-_ ]/g, ""));
  const vendor = RULES.get("Vendor")?.find(({ patterns }) => key && matched(key, patterns) === key)?.vendor;
  const capability = lower.match(/^(?:sm|cc|compute)[-_]?(\d+)\.?(\d)[af]?$/);
  if (kernel) return { kernels: [kernel] };
  if (precision && key) return { precisions: [precision] };
  if (RUNS_BY_ID.has(lower)) return { ids: [lower] };
  if (CODES.includes(lower)) return { codes: [lower] };
  if (vendor) return { group: FOLDING.vendors[vendor] };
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
 * Makes one word of those that a lookup takes for a device, or that wrap a name, whatever each would mean alone.
 * @param {Word[]} all
 * @returns {Word[]}
 */
function joinNames(all) {
  const textOf = (/** @type {Word[]} */ some) => some.map(({ before, text }, at) => (at ? before : "") + text).join("");
  const mayName = (/** @type {Word} */ { is }) => !is || is.name !== undefined;
  const places = [...all.keys()].slice(0, MOST_NAME_WORDS).filter((at) => isClosed(textOf(all.slice(0, at))));
  const spans = places.flatMap((start) =>
    [...places.filter((end) => end > start), all.length].flatMap((end) => {
      const some = all.slice(start, end);
      const text = textOf(some);
      const isDevice = some.some(mayName) && devicesNamed(text, WHOLE_NAMES[0]).length > 0;
      if (!isDevice && !fold(text).isWrapped) return [];
      // Folding drops whatever follows some notes, so the words about other things must stay outside.
      const strays = some.filter(
        (word, at) => !(mayName(word) || word.is?.group) || (at > 0 && /[,;]/.test(word.before)),
      );
      const key = WHOLE_NAMES[0].has(unspaced(fold(text).name)) ? fold(text).name : cutName(text);
      return [{ start, end, text, length: isDevice ? unspaced(key).length : 0, strays: strays.length }];
    }),
  );
  const [best] = spans.sort((a, b) => b.length - a.length || a.strays - b.strays || b.text.length - a.text.length);
  if (!best) return all;
  const { start, end, text } = best;
  const word = { ...(end - start === 1 ? all[start] : { text, before: all[start].before }), is: { name: text } };
  return [...joinNames(all.slice(0, start)), word, ...joinNames(all.slice(end))];
}

/**
 * To set the Ti of a 3080 Ti aside would show another device, so what looks like more of a name stays with it.
 * @param {Word | undefined} word
 */
function mayBeMoreOfAName(word) {
  if (word?.before !== " " || word.is) return word?.before === " " && word.is?.name !== undefined;
  // No product's name goes on in lower case, with a long word in capitals, or with a name from a program.
  return !/^\p{Ll}{2,}$|^\p{Lu}{5,}$|=|\p{L}\.\p{L}/u.test(word.text);
}

/**
 * @param {string} text
 * @returns {Word[]}
 */
function readWords(text) {
  const typed = words(text).join(" ");
  const lower = plain(typed);
  const phrases = PHRASES.filter(({ phrase }) => lower.includes(phrase));
  const each = split(typed, phrases).filter(({ text }) => !/^--[a-z]/.test(text) && unmarked(text).trim());
  for (let at = 0; at < each.length; at++) {
    const [last, word, next] = [each[at - 1], each[at], each[at + 1]];
    const pair =
      next && !word.is && !next.is && next.before === " " ? exactMeaning(`${word.text} ${next.text}`) : undefined;
    if (pair?.group || pair?.precisions)
      Object.assign(word, { text: `${word.text} ${each.splice(at + 1, 1)[0].text}`, is: pair });
    // The 16 of `E=8,16` is another value of E.
    const [term] = (word.before === "," && /^\d+$/.test(word.text) && last?.is?.term) || [];
    if (term) word.text = `${last.text.split("=")[0]}=${word.text}`;
    word.is ??= meaningOf(word.text, word.before === " " ? last : undefined, !next);
  }
  const all = joinNames(each);
  const isNamed = all.some(({ is }) => is?.name);
  for (const [at, word] of all.entries()) {
    if (word.is) continue;
    // The plain word of `GTX 1080 with Max-Q` is in a name too, but not that of `3080 and 3090`.
    const isBetween = word.before === " " && !CONJUNCTIONS.has(word.text) && mayBeMoreOfAName(all[at + 1]);
    const last = all[at - 1]?.is;
    const goesOn = last?.name
      ? mayBeMoreOfAName(word) || isBetween
      : last?.group && isBetween && fold(word.text).vendor;
    // With no other name in sight, a word with a digit or a brand most likely names a device that nobody knows.
    const mayBeOne = !isNamed && !word.text.includes("=") && (/\d/.test(word.text) || fold(word.text).vendor);
    if (goesOn || mayBeOne) word.is = { name: word.text };
  }
  for (const word of all.filter(({ is }) => is?.name ?? is?.group).slice(MOST_NAME_WORDS)) word.is = undefined;
  return all;
}

/**
 * @param {string} text
 * @param {Word | undefined} last The word before, if only a space parts them.
 * @param {boolean} mayGoOn
 * @returns {Meaning | undefined}
 */
function meaningOf(text, last, mayGoOn) {
  if (text.includes("=")) return { term: termOf(text) };
  if (FILLERS.has(text) && !mayGoOn) return undefined;
  const name = last?.is?.name;
  // The 64 of a Vega 64 is no precision.
  const start = name ?? (/^\d+$/.test(text) ? last?.is?.group : undefined);
  if (start && isInAName(`${words(start).at(-1)} ${text}`) && !KERNELS.has(text) && !BACKENDS.has(squashed(text)))
    return { name: text };
  const exact = exactMeaning(text);
  if (exact) return exact;
  if (isGroupWord(text) && !(/^\d+$/.test(text) && name)) return { group: text };
  if (text.split(/[-_]/).every((piece) => isInAName(piece))) return { name: text };
  const partial = partialMeaning(text, name !== undefined, mayGoOn);
  return partial ?? (mayGoOn && !name && isInAName(text, true) ? { name: text } : undefined);
}
