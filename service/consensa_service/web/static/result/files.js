// A job's tables and figures, to download.

import { address } from "../core/api.js";
import { h } from "../core/dom.js";
import { withCode } from "../core/words.js";

export function fileAddress(job, file) {
  return address(["jobs", job.id, "files", file.name]);
}

/** The forms of one table or figure share a row. */
export function fileList(job, files) {
  const byStem = new Map();
  for (const file of files) {
    const stem = file.name.replace(/\.[^.]*$/, "");
    byStem.set(stem, [...(byStem.get(stem) ?? []), file]);
  }
  const download = (href, name) =>
    h("a", { href, download: name, "aria-label": name }, name.split(".").pop().toUpperCase());
  const row = (name, description, links) =>
    h(
      "li",
      {},
      h("span", { class: "what" }, h("strong", {}, name), h("span", { class: "small" }, withCode(description))),
      links,
    );
  const rows = [...byStem].map(([stem, forms]) =>
    row(
      stem,
      forms[0].description,
      forms.map((file) => download(fileAddress(job, file), file.name)),
    ),
  );
  const report = row(
    "report",
    "One page that works offline, to keep or to send.",
    download(address(["jobs", job.id, "report"]), "report.html"),
  );
  return h("ul", { class: "files" }, report, rows);
}
