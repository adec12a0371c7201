// What looks wrong: the findings of `tunedb check`, weak fallbacks, and pins and bans.

/** @param {Filter} filter */
function findingsFor(filter) {
  return DATA.findings.filter((finding) => findingTopics(finding).some((topic) => matches(filter, topic)));
}

/**
 * @param {Filter} filter
 * @returns {Child[]}
 */
function doubtsView(filter) {
  const finding = (/** @type {Finding} */ found) => {
    const ids = [...new Set(runsOf(found).map(({ id }) => id))];
    return el(
      "div.finding",
      el(`span.chip.${found.error ? "error" : "warning"}`, found.code),
      " ",
      el("span.message", found.message),
      el("small", found.remedy),
      ids.length > 0 && link("runs", ids.join(" "), ids.length > 1 ? "See the runs" : "See the run beside its repeats"),
    );
  };
  const override = (/** @type {Override} */ { pin, kernel, rule, scope, reason }) =>
    el(
      "div.finding",
      pin ? chip("pinned") : el("span.chip.unusable", "banned"),
      ` ${kernel} `,
      el("code", rule),
      scope,
      el("small", reason),
    );
  const findings = findingsFor(filter);
  const weak = fallbacksFor(filter).filter(({ worst }) => worst[1] < WEAK);
  const overrides = DATA.overrides.filter(({ kernel: name, precision, scope, subjects }) => {
    const kernel = KERNELS.get(name);
    return matches(filter, { kernel, subjects, precision: precision || undefined, terms: statedTerms(kernel, scope) });
  });
  const hasTimes = DATA.kernels.some((kernel) => kernel.fallbacks.length > 0);
  const isWeakElsewhere = DATA.kernels.some((kernel) => kernel.fallbacks.some(({ timed }) => timed[0][1] < WEAK));
  return [
    el("h2", "What looks wrong"),
    el("p", "What ", command("check"), " finds in the results. The command also looks for damaged and edited files."),
    findings.length > 0
      ? list("findings", findings, finding, 10)
      : empty(filter, "It finds nothing.", DATA.findings.length > 0),
    el("h3", `Fallbacks below ${WEAK}% of a device's best`),
    weak.length > 0
      ? fallbackTable(filter, weak, 10)
      : empty(filter, hasTimes ? "There are none." : NO_TIMED_FALLBACKS, isWeakElsewhere),
    el("h3", "Pins and bans"),
    overrides.length > 0
      ? list("overrides", overrides, override, 10)
      : empty(filter, "There are none.", DATA.overrides.length > 0),
  ];
}
