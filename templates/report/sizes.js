// Draws which configuration wins where: bands along one axis, or a map of two.

/**
 * @typedef {{ size: number[], answer: number, params: number }} Point
 * @typedef {{ axis: number, name: string, labels: string[], isExact: boolean, at: (point: Point) => number }} Scale
 *   An axis cut into steps, each one value or a range of them.
 * @typedef {{ key: string, kernel: Kernel, picked: Set<Point>, chosen: number }} Picture
 *   With the sizes and the configuration that the reader pressed.
 */

/** An axis with more values is cut into ranges. So is one whose values hardly repeat, unless it has only a few. */
const [MOST_VALUES, FEW_VALUES, MOST_RANGES] = [48, 8, 14];
/** A map that would have more rows starts with one value of its other axes. */
const MOST_MAP_ROWS = 60;
const MOST_IN_A_PATCH = 4;

/** Each configuration's number, the commonest first. It holds for the whole kernel, whatever is shown. */
const numbersOf = cached((/** @type {Kernel} */ kernel) => {
  /** @type {Map<number, [own: number, all: number]>} */
  const wins = new Map();
  for (const [, answer] of kernel.blocks.flat()) {
    const { params, status } = kernel.answers[answer];
    const [own, all] = wins.get(params) ?? [0, 0];
    wins.set(params, [own + Number(isOwn(status)), all + 1]);
  }
  const order = [...wins].sort(([, a], [, b]) => b[0] - a[0] || b[1] - a[1]);
  return new Map(order.map(([params], at) => [params, at + 1]));
});

/**
 * A configuration's number on its colour. The number alone tells it from the others.
 * @param {Kernel} kernel
 * @param {number} params
 */
function swatch(kernel, params, prefix = "#") {
  const number = numbersOf(kernel).get(params) ?? 0;
  if (kernel.texts[params] === "") return el("span.swatch.nothing", "none");
  const element = el("span.swatch", `${prefix}${number}`);
  // The golden angle keeps the hues of neighbouring numbers apart, and their lightness and strength differ too.
  element.style.setProperty(
    "--colour",
    `oklch(${[0.9, 0.72, 0.81][number % 3]} ${[0.14, 0.09][number % 2]} ${(110 + number * 137.5) % 360})`,
  );
  return element;
}

/**
 * @param {Point[]} points
 * @param {number} axis
 */
function valuesOn(points, axis) {
  return [...new Set(points.map(({ size }) => size[axis]))].sort((a, b) => a - b);
}

/** @param {number[]} sorted */
function rangeOf(sorted) {
  return sorted.length > 1 ? `${sorted[0]}–${sorted.at(-1)}` : `${sorted[0]}`;
}

/**
 * @param {Point[]} points
 * @param {Scale[]} scales
 */
function rangesOf(points, scales) {
  return scales.map(({ axis, name }) => `${name}=${rangeOf(valuesOn(points, axis))}`).join(" ");
}

/**
 * @param {Kernel} kernel
 * @param {Point[]} points
 * @param {number} axis
 * @returns {Scale}
 */
function scaleOf(kernel, points, axis) {
  const values = valuesOn(points, axis);
  const isExact = values.length <= Math.max(FEW_VALUES, Math.min(MOST_VALUES, points.length / 2));
  const ranges = Math.min(MOST_RANGES, Math.ceil(Math.sqrt(points.length)));
  // Each range holds about as many sizes as the next.
  const sorted = points.map(({ size }) => size[axis]).sort((a, b) => a - b);
  const ranks = new Map(sorted.map((value, rank) => [value, Math.floor((rank * ranges) / sorted.length)]));
  const steps = [...groupBy(values, (value) => (isExact ? value : ranks.get(value))).values()];
  const places = new Map(steps.flatMap((step, at) => step.map((value) => [value, at])));
  return {
    axis,
    name: kernel.axes[axis],
    labels: steps.map(rangeOf),
    isExact,
    at: ({ size }) => places.get(size[axis]) ?? 0,
  };
}

/**
 * The points of each configuration, the commonest first.
 * @param {Point[]} points
 */
function winnersOf(points) {
  return [...groupBy(points, ({ params }) => params)].sort((a, b) => b[1].length - a[1].length || a[0] - b[0]);
}

/**
 * Joins neighbours that have one and the same winner.
 * @param {Point[][]} cells
 */
function joined(cells) {
  /** @type {{ points: Point[], span: number, winner: number | undefined }[]} */
  const runs = [];
  for (const points of cells) {
    const winner = points.every(({ params }) => params === points[0].params) ? points[0]?.params : undefined;
    const last = runs.at(-1);
    if (last && winner !== undefined && winner === last.winner) {
      for (const point of points) last.points.push(point);
      last.span++;
    } else runs.push({ points: [...points], span: 1, winner });
  }
  return runs;
}

/**
 * Some sizes, in the colours of their winners. Pressing it lists them.
 * @param {Picture} picture
 * @param {Point[]} points
 * @param {Scale[]} scales
 */
function patch({ key, kernel, picked, chosen }, points, scales) {
  const [winners, label] = [winnersOf(points), rangesOf(points, scales)];
  // The configuration that the reader chose is never among those left out.
  winners.sort((a, b) => Number(b[0] === chosen) - Number(a[0] === chosen));
  const shown = winners.length > MOST_IN_A_PATCH ? winners.slice(0, MOST_IN_A_PATCH - 1) : winners;
  const marks = shown.map(([params]) => {
    const mark = swatch(kernel, params, "");
    mark.classList.toggle("dim", chosen >= 0 && params !== chosen);
    return mark;
  });
  const more = winners.length > shown.length && el("span.swatch", `+${winners.length - shown.length}`);
  const button = keyed(`${key} ${label}`, el("button.patch", ...marks, more));
  const isPicked = points.every((point) => picked.has(point));
  button.ariaLabel = `${label}: ${winners.map(([params]) => swatch(kernel, params).textContent).join(", ")}`;
  button.ariaPressed = `${isPicked}`;
  button.addEventListener("click", () => choose(`${key} sizes`, isPicked ? [] : points.map(({ size }) => size.join())));
  return button;
}

/**
 * @param {Picture} picture
 * @param {Point[]} points
 * @param {Scale} scale
 */
function bands(picture, points, scale) {
  const sorted = [...points].sort((a, b) => a.size[scale.axis] - b.size[scale.axis]);
  const band = (/** @type {ReturnType<typeof joined>[0]} */ { points: some, span }) => {
    const element = el("div.band", patch(picture, some, [scale]), el("small", rangesOf(some, [scale])));
    element.style.flexGrow = `${span}`;
    return element;
  };
  const all = el("div.bands");
  return el("div", all, pager(`${picture.key} bands`, all, joined(sorted.map((point) => [point])), band, 200));
}

/**
 * The points of each row of a map, in order. Each of `scales` is part of a row's label.
 * @param {Point[]} points
 * @param {Scale[]} scales
 */
function mapRows(points, scales) {
  const order = (/** @type {Point[]} */ [a], /** @type {Point[]} */ [b]) =>
    scales.map(({ at }) => at(a) - at(b)).find(Boolean) ?? 0;
  return [...groupBy(points, (point) => scales.map(({ at }) => at(point)).join()).values()].sort(order);
}

/**
 * @param {Picture} picture
 * @param {Point[]} points
 * @param {Scale} across
 * @param {Scale[]} down
 */
function map(picture, points, across, down) {
  const columns = [...new Set(points.map(across.at))].sort((a, b) => a - b);
  const row = (/** @type {Point[]} */ some) => {
    const cells = groupBy(some, across.at);
    const cell = (/** @type {ReturnType<typeof joined>[0]} */ { points: inside, span }) =>
      Object.assign(
        el("td", inside.length > 0 && Object.assign(patch(picture, inside, [...down, across]), { tabIndex: -1 })),
        { colSpan: span },
      );
    const labels = down.map(({ labels, at }) => el("th", labels[at(some[0])]));
    return el("tr", ...labels, ...joined(columns.map((column) => cells.get(column) ?? [])).map(cell));
  };
  const heading = (/** @type {number} */ column) => {
    const cell = el("th", across.labels[column].replace("–", "–\n"));
    cell.style.width = `${100 / columns.length}%`;
    return cell;
  };
  const corner = down.map(({ name }) => Object.assign(el("th.name", name), { rowSpan: 2 }));
  const head = el(
    "thead",
    el("tr", ...corner, Object.assign(el("th.name.across", across.name), { colSpan: columns.length })),
    el("tr", ...columns.map(heading)),
  );
  const body = el("tbody");
  const button = pager(`${picture.key} map`, body, mapRows(points, down), row, MOST_MAP_ROWS);
  body.querySelector("button")?.removeAttribute("tabindex");
  body.addEventListener("keydown", moveInMap);
  return el("div", scroller(`${picture.key} map`, el("table.map", head, body)), button);
}

/**
 * A map is one stop for the tab key, and the arrow keys move within it.
 * @param {KeyboardEvent} event
 */
function moveInMap(event) {
  const here = /** @type {HTMLElement} */ (event.target);
  const row = here.closest("tr");
  const cellsOf = (/** @type {Element | null | undefined} */ row) => [...(row?.querySelectorAll("button") ?? [])];
  const under = (/** @type {HTMLElement[]} */ cells) =>
    cells.find((cell) => cell.getBoundingClientRect().right > here.getBoundingClientRect().left + 2) ?? cells.at(-1);
  const at = cellsOf(row).findIndex((cell) => cell === here);
  const next = {
    ArrowLeft: cellsOf(row)[at - 1],
    ArrowRight: cellsOf(row)[at + 1],
    ArrowUp: under(cellsOf(row?.previousElementSibling)),
    ArrowDown: under(cellsOf(row?.nextElementSibling)),
  }[event.key];
  if (!next || event.altKey) return;
  event.preventDefault();
  next.focus();
}

/**
 * The menus for a map's two axes and for the values of the rest, and the map of the points that they leave.
 * @param {string} key
 * @param {Point[]} all
 * @param {Scale[]} scales
 */
function slice(key, all, scales) {
  const chosen = (/** @type {string} */ role, /** @type {Scale[]} */ among, /** @type {Scale} */ usual) => {
    const scale = among.find(({ name }) => name === recall(`${key} ${role}`, "")) ?? usual;
    const options = among.map(({ name }) => /** @type {[string, string]} */ ([name, name]));
    return { scale, menu: menu(`${key} ${role}`, role, options, scale.name, (name) => choose(`${key} ${role}`, name)) };
  };
  // Tuners sweep the last axis, as with vLLM's M, so it reads best across.
  const swept = scales[scales.length - 1];
  const across = chosen("Across", scales, swept.isExact ? swept : scales[1]);
  const others = scales.filter((scale) => scale !== across.scale);
  const down = chosen("Down", others, [...others].sort((a, b) => b.labels.length - a.labels.length)[0]);
  const rest = others.filter((scale) => scale !== down.scale);
  // An axis of single values gives each its own rows. One of ranges shares the cells.
  const rows = [...rest.filter(({ isExact }) => isExact), down.scale];

  let points = all;
  const menus = rest.map(({ name, labels, at, isExact }) => {
    const steps = [...groupBy(points, (point) => labels[at(point)])].sort((a, b) => at(a[1][0]) - at(b[1][0]));
    const [fullest] = [...steps].sort((a, b) => b[1].length - a[1].length)[0];
    const usual = isExact && mapRows(points, rows).length > MOST_MAP_ROWS ? fullest : "all";
    const step = steps.find(([label]) => label === recall(`${key} at ${name}`, usual));
    points = step?.[1] ?? points;
    const options = ["all", ...steps.map(([label]) => label)].map(
      (label) => /** @type {[string, string]} */ ([label, label]),
    );
    return menu(`${key} at ${name}`, name, options, step?.[0] ?? "all", (label) => choose(`${key} at ${name}`, label));
  });
  return {
    points,
    menus: el("p.menus", across.menu, others.length > 1 && down.menu, ...menus),
    draw: (/** @type {Picture} */ picture) => map(picture, points, across.scale, rows),
  };
}

/**
 * Each configuration, with its share of the sizes and their range. Pressing one makes it stand out.
 * @param {Picture} picture
 * @param {Point[]} points
 * @param {Scale[]} scales
 */
function winnerList({ key, kernel, chosen }, points, scales) {
  const winners = winnersOf(points);
  const entry = (/** @type {(typeof winners)[0]} */ [text, won]) => {
    const share = (100 * won.length) / points.length;
    const button = keyed(`${key} winner ${text}`, el("button.patch", swatch(kernel, text)));
    button.ariaPressed = `${text === chosen}`;
    button.addEventListener("click", () => choose(`${key} winner`, text === chosen ? -1 : text));
    return el(
      "div.winner-line",
      button,
      el(
        "div",
        el("b", share < 1 ? "<1%" : `${Math.round(share)}%`),
        ` ${count(won.length, "size")}:`,
        ...scales.flatMap((scale) => [" ", el("span.range", rangesOf(won, [scale]))]),
        el("div", params(kernel.texts[text], kernel.texts[winners[0][0]])),
      ),
    );
  };
  return [
    el("small", `Shares of ${count(points.length, "size")}. Bold values differ from the first's.`),
    list(`${key} winners`, winners, entry, 12),
  ];
}

/**
 * Nothing for a single size.
 * @param {string} key
 * @param {Kernel} kernel
 * @param {Point[]} all
 * @param {(key: string, points: Point[]) => Child} listOf
 */
function drawSizes(key, kernel, all, listOf) {
  const scales = kernel.axes.map((_, axis) => scaleOf(kernel, all, axis)).filter(({ labels }) => labels.length > 1);
  if (scales.length === 0) return undefined;
  const { points, menus, draw } =
    scales.length > 1
      ? slice(key, all, scales)
      : { points: all, menus: undefined, draw: (/** @type {Picture} */ picture) => bands(picture, all, scales[0]) };
  const sizes = new Set(recall(`${key} sizes`, /** @type {string[]} */ ([])));
  const chosen = recall(`${key} winner`, -1);
  const picked = points.filter(({ size }) => sizes.has(size.join()));
  const picture = {
    key,
    kernel,
    picked: new Set(picked),
    chosen: points.some(({ params }) => params === chosen) ? chosen : -1,
  };
  const details =
    picked.length > 0
      ? el("div.picked", scroller(`${key} picked`, listOf(`${key} picked`, picked)))
      : el("small", "Press a cell for its reasons, or a number to find it.");
  return el(
    "div",
    menus,
    el(
      "div.picture",
      draw(picture),
      el("div.beside", details, scroller(`${key} winners`, ...winnerList(picture, points, scales))),
    ),
  );
}
