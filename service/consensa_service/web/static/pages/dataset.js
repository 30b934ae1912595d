// One file: how it was read, and running a job on it at the defaults.

import { get } from "../core/api.js";
import { button, fill, h, refill } from "../core/dom.js";
import { asMainInput, loadKinds, MAIN_KIND, titleOf } from "../core/kinds.js";
import { go, link, noteAddress } from "../core/router.js";
import { sizeOf } from "../core/words.js";
import { inputsControl } from "../forms/inputs.js";
import { JOB_COLUMNS } from "../parts/columns.js";
import { deleteButton } from "../parts/deletion.js";
import { listTable } from "../parts/list.js";
import { attempt, later } from "../parts/problems.js";
import { formLink, runOrCorrect } from "../parts/submission.js";
import { Draft } from "../reading/draft.js";
import { readingEditor } from "../reading/editor.js";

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
    fill(earlier, draft.dataset && later(jobsOn(draft.dataset, signal)));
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

function runPanel(draft, kinds) {
  const element = h("section", { class: "card stack run needs-full" });
  const slot = h("div");
  const annotationsSchema = kinds.find((kind) => kind.name === MAIN_KIND).parameters.properties.annotations;
  const annotations = inputsControl(annotationsSchema, {});
  annotations.element.ariaLabel = "Annotations";
  annotations.element.addEventListener("change", updateLinks);
  const options = h("a", {}, "Set options");
  const others = h("a", {}, "Other analyses");

  /** The first kind that needs nothing but this dataset. */
  function defaultKind() {
    const fits = (kind) => asMainInput(kind, draft.dataset)?.dataset && (kind.parameters.required ?? []).length <= 1;
    return kinds.find(fits);
  }

  function request() {
    const kind = defaultKind();
    const described = "annotations" in kind.parameters.properties && { annotations: annotations.read() };
    return { kind: kind.name, dataset: draft.dataset.id, ...described };
  }

  function updateLinks() {
    options.href = formLink(request());
    others.href = link(["new"], { dataset: draft.dataset.id, annotations: annotations.read() });
  }

  async function start() {
    await draft.settled;
    if (!draft.problem && !draft.needsOrientation) await runOrCorrect(request());
  }

  function contents() {
    if (draft.problem)
      return [
        h("p", { class: "soft" }, "Once the file can be read, you can run it from here."),
        h("a", { href: link([]) }, "Start with another file"),
      ];
    if (draft.needsOrientation) return h("p", { class: "soft" }, "First say which way the samples run.");
    const kind = defaultKind();
    if (!kind) return h("p", { class: "soft" }, "This file describes other data. Add it to a job on that data.");
    updateLinks();
    const own = draft.dataset.annotations;
    const label = kind.name === MAIN_KIND ? "Find clusters" : `Run: ${titleOf(kind.name)}`;
    const hint =
      own.length > 0 ? `From the file: ${own.slice(0, 3).join(", ")}${own.length > 3 ? " and more." : "."} ` : "";
    return [
      "annotations" in kind.parameters.properties &&
        h(
          "div",
          { class: "field" },
          h("span", { class: "label" }, "Annotations ", h("span", { class: "small" }, "(optional)")),
          h(
            "p",
            { class: "small" },
            `${hint}Add known classes or clinical data, by sample id, to compare with the clusters.`,
          ),
          annotations.element,
        ),
      button(label, (event) => attempt(event.currentTarget, slot, start), {
        class: "primary large",
        "data-key": "run",
      }),
      slot,
      h("div", { class: "actions spread" }, options, others),
    ];
  }

  return { element, update: () => refill(element, h("h2", {}, "Run"), contents()) };
}

async function jobsOn(dataset, signal) {
  const table = await listTable({
    path: ["jobs"],
    noun: "jobs",
    columns: JOB_COLUMNS,
    filters: { input: dataset.id },
    signal,
    limit: 10,
  });
  return table.querySelector("td") && h("section", { class: "stack" }, h("h2", {}, "Jobs on this data"), table);
}
