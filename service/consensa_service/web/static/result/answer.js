// A job's answer in plain words, and the ways to its report and its main table.

import { address, get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { titleOf } from "../core/kinds.js";
import { link } from "../core/router.js";
import { withCode } from "../core/words.js";
import { fileAddress } from "./files.js";

const PATIENCE = 700;

/** The answer is worked out on first request. If that takes long, the result's summary stands in until it comes. */
export async function answerCard(job, overview, signal) {
  const heading = h("h1", {}, titleOf(job.kind));
  const text = h("div", { class: "stack" }, paragraphs(overview.summary));
  const more = h("div");

  function show({ headline, findings, details }) {
    const entries = Object.entries(findings).map(([label, words]) => [
      h("dt", {}, label),
      h("dd", {}, withCode(words)),
    ]);
    fill(heading, headline);
    if (entries.length === 0) return;
    fill(text, h("dl", {}, entries));
    fill(more, h("p", { class: "small" }, withCode(details.join(" "))));
  }

  const shown = get(["jobs", job.id, "answer"], { signal }).then(show, () => {}); // Without it, the summary stays.
  await Promise.race([shown, new Promise((resolve) => setTimeout(resolve, PATIENCE))]);
  return h("section", { class: "card stack answer" }, heading, text, links(job, overview), more);
}

function paragraphs(lines) {
  return h(
    "div",
    {},
    lines.map((line) => h("p", {}, withCode(line))),
  );
}

function links(job, overview) {
  const table = overview.files.find((file) => file.name.endsWith(".csv"));
  const made = overview.new_dataset;
  return h(
    "div",
    { class: "actions" },
    h("a", { class: "button primary", href: address(["jobs", job.id, "report"]) }, "Open the report"),
    table && h("a", { class: "button", href: fileAddress(job, table), download: true }, `Download ${table.name}`),
    made && h("a", { class: "button", href: link(["datasets", made]) }, "Open the dataset that it made"),
  );
}
