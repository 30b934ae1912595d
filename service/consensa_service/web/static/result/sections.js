// A finished job: the answer first, then where to go on, its files, and the code that repeats it.

import { get } from "../core/api.js";
import { folded, h } from "../core/dom.js";
import { loadKinds } from "../core/kinds.js";
import { number } from "../core/words.js";
import { jobSection } from "../parts/job_section.js";
import { later, warningList } from "../parts/problems.js";
import { answerCard } from "./answer.js";
import { fileAddress, fileList } from "./files.js";
import { nextSteps } from "./next_steps.js";
import { repetitionPanel } from "./repetition.js";

const MOST_BARS = 12;
const SCATTER = /^pca\b/;

export async function resultSections(job, signal) {
  const [overview, kinds] = await Promise.all([get(["jobs", job.id, "overview"], { signal }), loadKinds()]);
  const sizes = new Map(Object.entries(overview.sizes).map(([cluster, size]) => [Number(cluster), size]));
  const clusters = [...sizes.keys()].filter((cluster) => cluster > 0);
  return [
    await answerCard(job, overview, signal),
    warningList(overview.warnings),
    h("div", { class: "beside" }, mainFigure(job, overview), sizes.size > 1 && sizeBars(sizes)),
    nextSteps(job, overview, kinds, clusters),
    later(jobSection(h("h2", {}, "Jobs that build on this one"), { filters: { input: job.id }, signal })),
    h(
      "div",
      {},
      folded("All tables and figures", () => fileList(job, overview.files)),
      folded("Repeat it in Python or on the command line", () => repetitionPanel(job)),
    ),
  ];
}

/** The scatter of the samples says most at a glance. A result without one has its main figure first. */
function mainFigure(job, overview) {
  const figures = overview.files.filter(({ name }) => name.endsWith(".svg"));
  const file = figures.find(({ name }) => SCATTER.test(name)) ?? figures[0];
  if (!file) return null;
  const caption = h("figcaption", { class: "small" }, file.description);
  const figure = h("figure", { class: "card drawing" });
  const onload = () => figure.classList.remove("drawing");
  figure.append(
    h("img", { src: fileAddress(job, file), alt: "The main figure", onload, onerror: () => figure.remove() }),
    caption,
  );
  return figure;
}

function sizeBars(sizes) {
  const largest = [...sizes.values()].reduce((one, other) => Math.max(one, other));
  const rows = [...sizes].slice(0, MOST_BARS).map(([cluster, size]) => {
    const bar = h("div", { class: "bar" });
    bar.style.width = `${(100 * size) / largest}%`;
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, cluster > 0 ? `Cluster ${cluster}` : "In none"),
      h("td", {}, number(size)),
      h("td", {}, bar),
    );
  });
  const rest =
    sizes.size > MOST_BARS && h("p", { class: "small" }, `And ${number(sizes.size - MOST_BARS)} more, in the report.`);
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, "Sizes"),
    h("table", { class: "sizes" }, h("tbody", {}, rows)),
    rest,
  );
}
