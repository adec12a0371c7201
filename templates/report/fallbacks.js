// How near each fallback comes to the best of the devices that timed it.

/** A fallback that leaves a device below this percentage of its best is listed as looking wrong. */
const WEAK = 50;

/**
 * The timed fallbacks of the filter's devices, by how badly they serve the worst off among them.
 * @param {Filter} filter
 */
function fallbacksFor(filter) {
  const lines = filter.kernels.flatMap((kernel) =>
    kernel.fallbacks.flatMap((fallback) => {
      const topic = sheetTopic(kernel, kernel.sheets[fallback.sheet], fallback.size);
      const worst = fallback.timed.find(([device]) => matches(filter, { ...topic, subjects: [device] }));
      return worst ? [{ kernel, fallback, worst }] : [];
    }),
  );
  return lines.sort((a, b) => a.worst[1] - b.worst[1]);
}

const NO_TIMED_FALLBACKS =
  "No fallback can be rated: that takes two devices with times for one problem, and winners have none.";

/**
 * @param {Filter} filter
 * @returns {Child[]}
 */
function fallbacksView(filter) {
  const lines = fallbacksFor(filter);
  const heading = el("h2", "How good the fallbacks are");
  if (lines.length === 0)
    return [
      heading,
      empty(
        filter,
        NO_TIMED_FALLBACKS,
        DATA.kernels.some((kernel) => kernel.fallbacks.length > 0),
      ),
    ];
  return [
    heading,
    el(
      "p",
      "A dot for each device that timed a fallback: its best time over the fallback's. The worst comes first, and at most 500 of a kernel are listed. ",
      "These devices helped to choose the row; ",
      command("evaluate"),
      " scores devices that did not.",
    ),
    fallbackTable(filter, lines),
  ];
}

/**
 * @param {Filter} filter
 * @param {ReturnType<typeof fallbacksFor>} lines
 */
function fallbackTable(filter, lines, page = PAGE) {
  const rating = (/** @type {number} */ percent) => (percent === 0 ? "failed" : `${percent}%`);
  const cells = (/** @type {(typeof lines)[0]} */ { kernel, fallback, worst }) => {
    const { timed, untimed, group } = fallback;
    const sheet = kernel.sheets[fallback.sheet];
    const problem = [kernel.name, sheetName(sheet), ...sizeTerms(kernel, fallback.size)].join(" ");
    const dots = timed.map(([device, percent]) =>
      mark(!filter.devices.has(device) ? "dot.dim" : percent === 0 ? "dot.failed" : "dot", percent),
    );
    const mean = Math.round(sum(timed.map(([, percent]) => percent)) / timed.length);
    const each = () => [
      params(fallback.params),
      ...timed.map(([device, percent]) => el("div", `${rating(percent)} ${nameOf(device)}`)),
    ];
    return [
      [
        el("b", problem),
        " ",
        fallback.pinned && chip("pinned"),
        el("small", link("devices", `${nameOf(group)} ${kernel.name}`, nameOf(group))),
      ],
      [el("div.plot", ...dots)],
      [
        el(worst[1] < WEAK ? "b.bad" : "b", rating(worst[1])),
        " on ",
        link("devices", `${nameOf(worst[0])} ${kernel.name}`, nameOf(worst[0])),
      ],
      [
        panel(
          `${problem} ${group}`,
          [`mean ${mean}% on ${count(timed.length, "device")}${untimed > 0 ? `; ${untimed} did not time it` : ""}`],
          each,
        ),
      ],
    ];
  };
  return table(
    "fallbacks",
    "plots",
    ["Fallback", axis("0", "50%", "100%"), "Worst", "All devices"],
    lines,
    cells,
    page,
  );
}
