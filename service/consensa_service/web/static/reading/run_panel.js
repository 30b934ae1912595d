// Beside a file's reading: its annotations, and the one click that runs a job on it at the defaults.

import { button, h, refill } from "../core/dom.js";
import { asMainInput, MAIN_KIND, titleOf } from "../core/kinds.js";
import { link } from "../core/router.js";
import { inputsControl } from "../forms/inputs.js";
import { attempt } from "../parts/problems.js";
import { formLink, runOrCorrect } from "../parts/submission.js";
import { refuseDuringUpload } from "../parts/uploader.js";

const MOST_NAMED = 3;

/** Gives its `element`, and `update()` for when the draft has changed. */
export function runPanel(draft, kinds) {
  const element = h("section", { class: "card stack run needs-full" });
  const slot = h("div");
  const options = h("a", {}, "Set options");
  const others = h("a", {}, "Other analyses");
  const mainKind = kinds.find((kind) => kind.name === MAIN_KIND);
  const annotations = inputsControl(mainKind.parameters.properties.annotations, {});
  annotations.element.ariaLabel = "Annotations";
  annotations.element.addEventListener("change", updateLinks);

  /** The first kind that needs nothing but this dataset. */
  function defaultKind() {
    const needsNoMore = (kind) => (kind.parameters.required ?? []).every((name) => name === "dataset");
    return kinds.find((kind) => asMainInput(kind, draft.dataset)?.dataset && needsNoMore(kind));
  }

  function request() {
    const kind = defaultKind();
    return {
      kind: kind.name,
      dataset: draft.dataset.id,
      annotations: takesAnnotations(kind) ? annotations.read() : undefined,
    };
  }

  function updateLinks() {
    options.href = formLink(request());
    others.href = link(["new"], { dataset: draft.dataset.id, annotations: annotations.read() });
  }

  async function start() {
    await draft.settled;
    refuseDuringUpload(element);
    if (!draft.problem && !draft.needsOrientation) await runOrCorrect(request());
  }

  function contents() {
    if (draft.problem) {
      const another = h("a", { href: link([]) }, "Start with another file");
      return [remark("Once the file can be read, you can run it from here."), another];
    }
    if (draft.needsOrientation && !draft.file) {
      const again = h("a", { href: link([]) }, "Add the file again");
      return [remark("This dataset was sent without saying which way its samples run, so it cannot be run."), again];
    }
    if (draft.needsOrientation) return remark("First say which way the samples run.");
    const kind = defaultKind();
    if (!kind) return remark("This file describes other data. Add it to a job on that data.");
    updateLinks();
    const label = kind === mainKind ? "Find clusters" : `Run: ${titleOf(kind.name)}`;
    const run = button(label, () => attempt(run, slot, start), { class: "primary large", "data-key": "run" });
    const links = h("div", { class: "actions spread" }, options, others);
    return [
      takesAnnotations(kind) && annotationsField(draft.dataset.annotations, annotations.element),
      run,
      slot,
      links,
    ];
  }

  return { element, update: () => refill(element, h("h2", {}, "Run"), contents()) };
}

function takesAnnotations(kind) {
  return "annotations" in kind.parameters.properties;
}

function annotationsField(inTheFile, control) {
  const names = inTheFile.slice(0, MOST_NAMED).join(", ") + (inTheFile.length > MOST_NAMED ? " and more" : "");
  const label = h("span", { class: "label" }, "Annotations ", h("span", { class: "small" }, "(optional)"));
  const help = "Add known classes or clinical data, by sample id, to compare with the clusters.";
  return h(
    "div",
    { class: "field" },
    label,
    h("p", { class: "small" }, names && `From the file: ${names}. `, help),
    control,
  );
}

function remark(text) {
  return h("p", { class: "soft" }, text);
}
