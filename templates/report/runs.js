// Each run's id, file and spread of times.

/** The plot of a run's times ends at this many times its best. */
const WIDEST_SPREAD = 100;

/**
 * @param {Filter} filter
 * @returns {Child[]}
 */
function runsView(filter) {
  const heading = el("h2", "Runs");
  const all = RUNS.filter((run) => matches(filter, runTopic(run)));
  if (all.length === 0) return [heading, empty(filter, "There are none yet.", RUNS.length > 0)];

  const doubted = new Set(all.filter((run) => DOUBTS.has(run.id)).map(jobOf));
  const parts = groupBy(all, (run) => (doubted.has(jobOf(run)) ? "doubted" : run.spread ? "timed" : "untimed"));
  const first = groupBy(parts.get("doubted") ?? [], jobOf).values();
  const lines = [...first, parts.get("timed") ?? [], parts.get("untimed") ?? []].flat();
  const cells = (/** @type {Run} */ run) => {
    const { kernel } = run;
    const best = run.best && (run.spread?.length ? `best ${run.best} ms` : `best score ${run.best}`);
    const times = [
      best ?? el("b.bad", "nothing worked"),
      el("small", `${run.worked} timed${run.failed ? `, ${run.failed} failed` : ""}`),
    ];
    return [
      [
        el("b", `${kernel.name} ${run.precision}`),
        ` ${run.problem}`,
        el("small", link("devices", `${nameOf(run.device)} ${kernel.name}`, nameOf(run.device))),
      ],
      [spread(run)],
      run.spread ? times : [el("small", "a winner without times")],
      [
        el("code", run.id),
        ...warnings([run]),
        " ",
        run.aside && el("span.chip.global", `set aside: ${run.aside}`),
        el("small", run.source),
      ],
    ];
  };
  return [
    heading,
    el(
      "p",
      "Each run's times over its best, on a log scale: the box holds the middle half, and the line ends at the slowest. Runs that ",
      command("check"),
      " doubts come first, beside their repeats.",
    ),
    table("runs", "plots", ["Problem", axis("1×", "10×", `${WIDEST_SPREAD}×`), "Times", "Run and file"], lines, cells),
  ];
}

/** @param {Run} run */
function spread({ spread: ratios = [] }) {
  if (ratios.length === 0) return undefined;
  const [low, median, high, slowest] = ratios.map(
    (ratio) => 100 * Math.min(Math.log(ratio) / Math.log(WIDEST_SPREAD), 1),
  );
  const times = (/** @type {number} */ ratio) =>
    `${ratio.toLocaleString("en", { maximumFractionDigits: ratio < 10 ? 1 : 0 })}×`;
  const isCut = ratios[3] > WIDEST_SPREAD;
  return el(
    "div",
    el(
      "div.plot",
      mark("whisker", 0, slowest),
      mark("box", low, high),
      mark("median", median),
      isCut && mark("beyond", 100),
    ),
    el("small", `median ${times(ratios[1])}, slowest ${times(ratios[3])}`, isCut && ", off the scale"),
  );
}
