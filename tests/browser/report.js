// Types and clicks in a report, as its readers do. tests/product/reports/browser.rs makes the pages.
//
// Usage: node report.js SCENARIO PAGE. Chromium is the one on PATH, or the one that CHROMIUM names.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [scenario, file] = process.argv.slice(2);
const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
/** @type {string[]} */
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("request", (request) => request.isNavigationRequest() || faults.push(`asked for ${request.url()}`));

/** @param {string} text */
async function type(text) {
  await page.getByRole("searchbox").fill(text.slice(0, -3));
  await page.getByRole("searchbox").pressSequentially(text.slice(-3));
}

/**
 * Does something that changes the address, and waits until the page has followed.
 * @param {() => Promise<unknown>} action
 */
async function go(action) {
  const old = await page.locator("main > div").elementHandle();
  await action();
  await page.waitForFunction((view) => !view?.isConnected, old);
}

/** @param {string} name */
async function view(name) {
  const tab = page.locator("nav a", { hasText: name });
  if (!(await tab.getAttribute("aria-current"))) await go(() => tab.click());
}

/** @param {string} selector */
async function texts(selector) {
  return (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
}

/** @param {RegExp} pattern */
async function shows(pattern) {
  assert.match((await texts("main"))[0], pattern);
}

function focused() {
  return page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent);
}

async function rankedDevices() {
  return (await texts("section:first-child summary b")).map((text) => text.replace(/^\d+\. /, ""));
}

/** Tune next ranks the devices as `tunedb list gaps` did. */
async function hasTheListedGaps() {
  await view("Tune next");
  const more = page.locator("section:first-child").getByRole("button");
  while (await more.isVisible()) await more.click();
  /** @type {{ device: string }[]} */
  const listed = JSON.parse(readFileSync("gaps.json", "utf8"));
  assert.ok(listed.length > 1);
  assert.deepEqual(await rankedDevices(), [...new Set(listed.map(({ device }) => device))]);
}

async function fitsAPhone() {
  await page.setViewportSize({ width: 390, height: 800 });
  for (const name of ["Tune next", "Looks wrong", "Fallbacks", "Runs", "Devices"]) {
    await view(name);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, name);
    assert.equal(await page.locator("[title]").count(), 0, "no fact is in a tooltip");
  }
}

/** @type {Record<string, () => Promise<void>>} */
const SCENARIOS = {
  async devices() {
    const [names, kernels] = [".grid tbody th a", ".grid thead a"];
    const all = await texts(".grid tr");
    await type("NVIDIA");
    assert.deepEqual(await texts(names), ["GeForce GTX 1080", "GeForce RTX 3080 Ti"]);
    await type("f64");
    assert.deepEqual(await texts(".grid tr:has-text('3080') td"), ["timed", "from f32", "from f32"]);
    await type("routine");
    assert.deepEqual(await texts(kernels), ["gemm_routine"]);
    // "ti" is also in "routine", and "copy" is also in a device's name.
    for (const name of ["geforce rtx 3080 ti", "3080 Ti", "Copy <b>Cat</b>"]) {
      await type(name);
      assert.deepEqual(await texts("h3"), ["copy", "gemm_routine", "matmul"], name);
    }
    await shows(/What Copy <b>Cat<\/b> gets/);
    await page.locator("summary").first().click();
    await page.getByText("tunedb explain copy --device 'Copy <b>Cat</b>'").waitFor();
    await go(() => page.getByText("Clear").click());
    assert.deepEqual(await texts(".grid tr"), all);

    await go(() => page.locator(".grid tr:has-text('1080') td a").first().click());
    assert.match((await texts("tr"))[0], /^f32 timed A=1 chosen from 3 timed configurations; the fastest, at 1 ms/);
    assert.match((await texts("tr"))[1], /^f64 vendor A=2 the fallback for other NVIDIA GPUs/);
    await go(() => page.goBack());
    assert.deepEqual(await texts(".grid tr"), all);

    await type("1080 matmul");
    assert.deepEqual(await texts("tr td:nth-child(odd)"), ["m=8", "#1 A=1", "m=512", "#2 A=2"]);
    await type("1080 matmul m=512");
    assert.deepEqual(await texts("tr td:nth-child(odd)"), ["m=512", "#2 A=2"]);
    await fitsAPhone();
    await page.goto(`${pathToFileURL(file)}?filter=rx+6800`);
    await shows(/What AMD Radeon RX 6800 gets/);
  },

  async untuned() {
    await type("NVIDIA GeForce RTX 3060 copy f64");
    await shows(
      /No tuned device is called .* lists it under NVIDIA GPU SM8.6.* tunedb identify 'NVIDIA GeForce RTX 3060'/,
    );
    await shows(/f64 arch. A=2 /);
    await go(() => page.getByRole("combobox").selectOption("other AMD GPUs"));
    await shows(/The fallbacks for other AMD GPUs.* f64 global A=2 /);
    await type("GeForce Nova");
    await shows(/does not know its architecture.* The fallbacks for other NVIDIA GPUs/);
    await type("GeForce GTX 1080 Nova");
    await shows(/for a tuned device, see GeForce GTX 1080\./);
    await view("Tune next");
    await shows(/No known device matches/);
    await fitsAPhone();
  },

  async doubts() {
    await view("Tune next");
    await type("NVIDIA");
    assert.deepEqual(await texts("section:first-child summary b"), ["1. GeForce RTX 3080 Ti"]);
    await shows(/matmul f32 lacks m=8; m=512 the loss is unknown.* gemm_routine: only AMD devices were tuned/);
    await type("");
    await view("Looks wrong");
    await shows(/unrepeated-winner copy f32 on AMD Radeon RX 6800.* pinned gemm_routine A=2 for AMD hangs/);
    await go(() => page.locator(".finding", { hasText: "unrepeated" }).getByRole("link").click());
    const runs = await texts("tbody tr");
    assert.equal(runs.length, 2);
    assert.match(
      runs.find((run) => run.endsWith("noisy.csv")) ?? "",
      /slowest 900×, off the scale .* [0-9a-f]{12} unrepeated-winner/,
    );
    assert.match(runs.find((run) => run.endsWith("input.csv")) ?? "", /timed [0-9a-f]{12} input.csv$/);
    await type("");
    await view("Fallbacks");
    const worst = (await texts("td:nth-child(3) b")).map((text) => parseInt(text));
    assert.ok(worst.length > 1);
    assert.deepEqual(
      worst,
      [...worst].sort((a, b) => a - b),
    );
    await fitsAPhone();
  },

  async winners() {
    await view("Fallbacks");
    await shows(/No fallback can be rated/);
    await view("Runs");
    await shows(/a winner without times [0-9a-f]{12} table.hpp/);
    await view("Tune next");
    await shows(/differs in 50% of parameters, judged on only 2 devices/);
    assert.deepEqual(await texts("section:last-child summary b"), ["1. varied", "2. agreed"]);
  },

  async sizes() {
    await type("A100-SXM4-80GB moe");
    const rows = await texts(".map tbody tr");
    assert.deepEqual([rows.length, rows[0], rows[15]], [16, "8 128 3 1", "64 1024 2 1"]);
    assert.deepEqual(await texts(".winner-line"), [
      "#1 50% 32 sizes: E=8–64 N=128–1024 M=64–256 A=4",
      "#2 25% 16 sizes: E=64 N=128–1024 M=1–4 A=2",
      "#3 25% 16 sizes: E=8 N=128–1024 M=1–4 A=1",
    ]);
    const colour = () => page.locator(".winner-line", { hasText: "A=2" }).locator(".swatch").getAttribute("style");
    const usual = await colour();
    await page.getByRole("button", { name: "E=8 N=256 M=1–4: #3" }).click();
    assert.match((await texts(".picked"))[0], /^E=8 N=256 M=1, 4 timed #3 A=1 chosen from 3/);
    await page.keyboard.press("ArrowDown");
    assert.equal(await focused(), "E=8 N=384 M=1–4: #3");
    await page.getByRole("combobox", { name: "E", exact: true }).selectOption("64");
    await page.getByRole("combobox", { name: "Across" }).selectOption("N");
    assert.deepEqual(await texts(".map tbody tr"), ["64 1 2", "64 4 2", "64 64 1", "64 256 1"]);
    await fitsAPhone();

    await type("RX 6800 XT moe N=256");
    assert.deepEqual(await texts(".band"), ["2 M=1–4", "1 M=64–256"]);
    assert.equal(await colour(), usual);
  },

  async filter() {
    await type("moe fp32 E=8 N=128");
    assert.deepEqual(await texts(".grid tr:has(.timed) th a"), ["NVIDIA A100-SXM4-80GB", "NVIDIA GeForce RTX 3080 Ti"]);
    await view("Tune next");
    assert.deepEqual(await rankedDevices(), ["AMD Radeon RX 6800 XT", "NVIDIA GeForce RTX 3080"]);
    assert.deepEqual(await texts(".line div small"), ["lacks E=8 N=128", "lacks E=8 N=128"]);
    await type("E=64");
    await shows(/There are no gaps that match/);
    for (const nobodys of ["E=7", "bf16"]) {
      await type(nobodys);
      await view("Tune next");
      await shows(/No device was tuned for such a problem/);
      for (const name of ["Looks wrong", "Fallbacks", "Runs"]) {
        await view(name);
        assert.deepEqual(await texts(".finding, tbody tr"), [], `${name} for ${nobodys}`);
      }
    }
    await type("");
    await hasTheListedGaps();

    await view("Runs");
    await type("copy 3080");
    const [id] = await texts("td:last-child code");
    for (const [text, runs] of [
      [id.slice(0, 5), 1],
      [id.slice(4), 1],
      ["lone-winner", 1],
      ["navi.csv", 32],
      ["ampere-res M=4", 16],
      ["in/E=8,device_name=Ti.csv E=8", 32],
    ]) {
      await type(`${text}`);
      assert.equal((await texts("tbody tr")).length, runs, `${text}`);
    }
    await view("Looks wrong");
    await type("merged");
    assert.deepEqual(await texts(".finding .chip"), ["merged-spellings"]);
    await view("Devices");
    assert.deepEqual(await texts(".grid tbody th a"), ["AMD Radeon RX 6800 XT"]);
  },

  async names() {
    const spellings = {
      "What NVIDIA GeForce RTX 3080 gets": [
        "RTX 3080 fp32",
        "RTX 3080 SGEMM torch.bfloat16",
        "rtx3080 sm_86",
        "3080, moe, single",
        "RTX 3080 8.6 Ampere CUDA",
        "NVIDIA_GeForce_RTX_3080",
        "NVIDIA GeForce RTX 3080/PCIe/SSE2",
        "--device 'GeForce RTX 3080' --vendor 0x10de --precision 32",
        "ANGLE (NVIDIA, NVIDIA GeForce RTX 3080 (0x00002206) Direct3D11 vs_5_0 ps_5_0, D3D11)",
      ],
      "What AMD Radeon RX 6800 XT gets": ["6800 xt", "AMD Radeon RX 6800 XT (RADV NAVI21)"],
      "What copy (device) gets": ["copy (device) moe"],
      "What Arc A770 (Vulkan) gets": ["A770 vulkan", "Arc_A770_(Vulkan)"],
      "The fallbacks for other Intel Xe-HPG GPUs": ["Intel Arc A580"],
      "The fallbacks for other AMD gfx1030 GPUs": ["RX 6800", "AMD Radeon RX 6800", "RX 6800, RX 7900 XT"],
      "The fallbacks for other NVIDIA SM8.6 GPUs": [
        "NVIDIA A10",
        "rtx 3080 laptop gpu",
        "RTX 3080 12GB",
        "RTX 3080 notebook",
        "Nova9 sm_86",
      ],
    };
    for (const [heading, all] of Object.entries(spellings)) {
      for (const text of all) {
        await type(text);
        assert.deepEqual(await texts("h2"), [heading], text);
      }
    }
    await type("3080 banana copy");
    assert.deepEqual(await texts("h2, h3"), ["What NVIDIA GeForce RTX 3080 gets", "copy"]);
    assert.match((await texts("#reading"))[0], /Set aside.*“banana”/);
    await type("RTX 3080 WebGPU");
    assert.match((await texts("#reading"))[0], /“WebGPU”\. Its limits may rule out/);
    await type("moe E=8,16");
    assert.match((await texts("#reading"))[0], /^moe · E=8 · E=16 Clear/);

    await type("GeForce Nova");
    await go(() => page.getByRole("combobox", { name: "Treat it as" }).selectOption("other AMD GPUs"));
    await page.getByRole("searchbox").press("End");
    await page.keyboard.type(" copy f32");
    await view("Runs");
    await view("Devices");
    assert.deepEqual(await texts("h2, h3"), ["The fallbacks for other AMD GPUs", "copy"]);
  },

  /** Each spelling shows the device that `tunedb identify` takes it for, or else the fallbacks of its architecture. */
  async spellings() {
    /** @type {[string, { level: string, title: string, same_generation: boolean }][]} */
    const identified = JSON.parse(readFileSync("identified.json", "utf8"));
    const wrong = [];
    for (const [name, { level, title, same_generation }] of identified) {
      for (const text of [name, `${name} blur f32`, `blur, ${name}`]) {
        await page.getByRole("searchbox").fill(text);
        const [heading, ...kernels] = await texts("h2, h3");
        const isRight =
          level === "device"
            ? heading === `What ${title} gets` && kernels.length === (text === name ? 2 : 1)
            : level === "architecture" && !same_generation
              ? heading === `The fallbacks for ${title}`
              : /^The fallbacks for |^What each device gets$/.test(heading) &&
                !(
                  / (EPYC|Ryzen|Xeon|Core)\b/.test(name) &&
                  heading.endsWith("GPUs") &&
                  heading !== `The fallbacks for ${title}`
                );
        if (!isRight) wrong.push(`${text}: ${heading} (${kernels}), but it is ${title}`);
      }
    }
    assert.deepEqual(wrong, []);
  },

  async history() {
    const place = () =>
      page.evaluate(() => [
        scrollY,
        document.querySelectorAll("tbody tr").length,
        document.querySelectorAll("details[open]").length,
      ]);
    await view("Runs");
    await page.getByRole("button", { name: "Show more" }).click();
    const link = page.locator("tbody tr").nth(120).getByRole("link");
    await link.scrollIntoViewIfNeeded();
    const inRuns = await place();
    assert.ok(inRuns[0] > 1000 && inRuns[1] === 150);
    await go(() => link.click());
    assert.deepEqual([(await place())[0], await page.evaluate(() => document.activeElement?.tagName)], [0, "H2"]);

    await page.getByText("Every size").click();
    await page.locator(".sized summary").last().click();
    const inDevice = await place();
    assert.ok(inDevice[0] > 0 && inDevice[2] === 3);
    await go(() => page.goBack());
    assert.deepEqual(await place(), inRuns);
    assert.ok(await link.evaluate((element) => element === document.activeElement));
    await go(() => page.goForward());
    assert.deepEqual(await place(), inDevice);
    await page.reload();
    assert.deepEqual(await place(), inDevice);

    await page.getByRole("combobox", { name: "Across" }).focus();
    await go(() => page.keyboard.press("ArrowUp"));
    assert.equal(await focused(), "Across");
    await page.locator("nav a", { hasText: "Tune next" }).focus();
    await go(() => page.keyboard.press("Enter"));
    assert.equal(await focused(), "Tune next");
  },

  async vllm() {
    await type("fused_moe bf16 E=8 N=1792");
    assert.equal((await texts(".grid .winner")).length, 6);
    await type("H200 fused_moe bf16");
    assert.ok((await page.evaluate(() => document.documentElement.scrollHeight)) < 1600);
    await type("E=8,N=1792,device_name=NVIDIA_H100_80GB_HBM3.json bf16");
    assert.deepEqual(await texts("h2"), ["What NVIDIA H100 80GB HBM3 gets"]);
    await shows(/18 sizes/);
    await type("");
    await hasTheListedGaps();
  },

  async scattered() {
    await type("H100 80GB HBM3");
    assert.ok((await page.evaluate(() => document.documentElement.scrollHeight)) < 1600);
    assert.match((await texts(".winner-line"))[0], /^#1 30% 120 sizes: .* BK=128 BM=16 BN=32/);
    await fitsAPhone();
  },

  /** Prints how long the page takes to open, and to follow each key of a filter in each view. */
  async times() {
    const opened = await page.evaluate(() => {
      const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
      return visit.domComplete;
    });
    console.log(`opening: ${opened.toFixed()} ms`);
    for (const name of ["Devices", "Tune next", "Looks wrong", "Fallbacks", "Runs"]) {
      await view(name);
      const times = await page.getByRole("searchbox").evaluate((box) =>
        [..."NVIDIA H200 fused_moe bf16 E=8"].map((_, at, all) => {
          const start = performance.now();
          Object.assign(box, { value: all.slice(0, at + 1).join("") }).dispatchEvent(new Event("input"));
          // This waits for the layout.
          document.body.getBoundingClientRect();
          return performance.now() - start;
        }),
      );
      times.sort((a, b) => a - b);
      console.log(`${name}: median ${times[times.length >> 1].toFixed()} ms, slowest ${times.at(-1)?.toFixed()} ms`);
    }
  },

  async many() {
    const more = page.getByRole("button", { name: "Show more" });
    while (await more.isVisible()) await more.click();
    const names = await texts(".grid tbody th a");
    assert.equal(names.length, 170);
    for (const name of names) {
      await page.getByRole("searchbox").fill(name);
      assert.deepEqual(await texts("h2, h3").then((all) => [all[0], all.length]), [`What ${name} gets`, 17]);
    }
    await type("");
    await fitsAPhone();
    // A name stays beside its last cell.
    const cell = page.locator(".grid tbody tr:first-child td").last();
    await cell.scrollIntoViewIfNeeded();
    const [name, last] = [await page.locator(".grid tbody th").first().boundingBox(), await cell.boundingBox()];
    assert.ok(name && last && name.x >= 0 && name.x + name.width <= last.x && last.x + last.width <= 390);
  },
};

try {
  await page.goto(pathToFileURL(file).href);
  await SCENARIOS[scenario]();
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
