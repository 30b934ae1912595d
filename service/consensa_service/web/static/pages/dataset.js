// One file: how it was read, and running a job on it at the defaults.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { loadKinds } from "../core/kinds.js";
import { go, noteAddress } from "../core/router.js";
import { sizeOf } from "../core/words.js";
import { deleteButton } from "../parts/deletion.js";
import { jobSection } from "../parts/job_section.js";
import { later } from "../parts/problems.js";
import { Draft } from "../reading/draft.js";
import { readingEditor } from "../reading/editor.js";
import { runPanel } from "../reading/run_panel.js";

export async function datasetPage({ id, signal }) {
  const [dataset, kinds] = await Promise.all([get(["datasets", id], { signal }), loadKinds()]);
  return draftPage(Draft.ofDataset(dataset), kinds, signal);
}

/** For a file that could not be read as a dataset yet. */
export async function filePage({ id, signal }) {
  const [kept, kinds] = await Promise.all([get(["files", id], { signal }), loadKinds()]);
  return draftPage(await Draft.ofKeptFile(kept), kinds, signal);
}

function draftPage(draft, kinds, signal) {
  const size = h("p", { class: "lead" });
  const [deletion, earlier] = [h("div"), h("div")];
  const run = runPanel(draft, kinds);

  function update() {
    if (signal.aborted) return;
    noteAddress(draft.path);
    fill(size, draft.problem ? "It cannot be read yet." : sizeOf(draft.dataset));
    fill(
      deletion,
      deleteButton(draft.path, draft.filename, () => go(["datasets"])),
    );
    const heading = h("h2", {}, "Jobs on this data");
    fill(earlier, draft.dataset && later(jobSection(heading, { filters: { input: draft.dataset.id }, signal })));
    run.update();
  }

  update();
  return [
    h("div", { class: "title-row" }, h("div", {}, h("h1", {}, draft.filename), size), deletion),
    h(
      "div",
      { class: "beside" },
      h("section", { class: "card stack" }, h("h2", {}, "How it was read"), readingEditor(draft, update)),
      run.element,
    ),
    earlier,
  ];
}
