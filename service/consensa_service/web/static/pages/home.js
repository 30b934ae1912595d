// The start: drop a file, or take a sample.

import { get } from "../core/api.js";
import { button, folded, h } from "../core/dom.js";
import { go, link } from "../core/router.js";
import { session } from "../core/session.js";
import { firstSentence, withCode } from "../core/words.js";
import { jobSection } from "../parts/job_section.js";
import { attempt } from "../parts/problems.js";
import { uploader } from "../parts/uploader.js";
import { Draft } from "../reading/draft.js";
import { jobsPage } from "./lists.js";
import { newJobPage } from "./new_job.js";

const FEATURED = ["wine", "drugs", "amino-acids"];

export async function homePage(visit) {
  if (session.scope === "read") return jobsPage(visit);
  if (session.scope === "assign") return newJobPage({ ...visit, id: "assign" });
  const { signal } = visit;
  const [samples, recent] = await Promise.all([get(["samples"], { signal }), recentJobs(signal)]);
  const upload = uploader({ label: "Choose a file", attributes: { class: "primary" }, signal, onRead: open });
  const zone = h(
    "div",
    { class: "dropzone" },
    h("p", { class: "lead" }, "Drop a file here"),
    upload.button,
    h(
      "p",
      { class: "small" },
      "A table with samples in rows or in columns: CSV, Excel, GCT and more. Single cells, molecules and sequences work too.",
    ),
    upload.status,
  );
  const page = h(
    "div",
    { class: "home" },
    h("h1", {}, "Find the clusters in your data"),
    h("p", { class: "soft" }, "How many there are, who is in them, and how far to trust them."),
    zone,
    sampleSection(samples),
    recent,
  );
  return upload.takeDrops(page);
}

function open(draft) {
  go(draft.handOver());
}

function sampleSection(samples) {
  const slot = h("div");

  function card({ name, description }) {
    const take = (event) => attempt(event.currentTarget, slot, async () => open(await Draft.ofSample(name)));
    return button([h("strong", {}, name), h("span", { class: "small" }, withCode(firstSentence(description)))], take, {
      class: "tile",
    });
  }

  const featured = FEATURED.flatMap((name) => samples.filter((sample) => sample.name === name));
  const others = samples.filter((sample) => !featured.includes(sample));
  return h(
    "section",
    { class: "stack" },
    h("h2", {}, "Or try a sample"),
    h("div", { class: "tiles" }, featured.map(card)),
    slot,
    folded("More samples", () => h("div", { class: "tiles" }, others.map(card))),
  );
}

function recentJobs(signal) {
  const all = h("a", { href: link(["jobs"]) }, "All jobs");
  const heading = h("div", { class: "title-row" }, h("h2", {}, "Recent jobs"), all);
  return jobSection(heading, { signal, limit: 5, isBrief: true });
}
