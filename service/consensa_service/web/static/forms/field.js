// One parameter in a form: its label, its control, its help, and a place for its problem.

import { fill, h, newId } from "../core/dom.js";
import { capitalised, humanised, withCode } from "../core/words.js";
import { problemBox } from "../parts/problems.js";

// Where a name would tell a reader too little.
const LABELS = {
  k: "Number of clusters (k)",
  dataset: "Data",
  preprocess: "Preparing the data",
  within: "Within the job",
  where: "Only samples where",
  fdr: "FDR",
  pca: "PCA",
  rcsi: "RCSI",
};

export function labelOf(name) {
  return LABELS[name] ?? humanised(name);
}

/** Gives the `element`, `read()`, and `showProblem(problem)`, which clears it if given null. */
export function field(name, schema, control) {
  const description = (schema.description ?? "").replace(/^The ids? of /, "");
  const isGroup = control.element.role === "group";
  control.element.id = newId();
  const label = h(
    isGroup ? "span" : "label",
    { class: "label", id: newId(), for: !isGroup && control.element.id },
    labelOf(name),
  );
  const help = h("p", { class: "small", id: newId() }, withCode(capitalised(description)));
  const slot = h("div", { id: newId() });
  control.element.setAttribute("aria-labelledby", label.id);
  control.element.setAttribute("aria-describedby", `${slot.id} ${help.id}`);

  function showProblem(problem) {
    fill(slot, problem && problemBox(problem));
    control.element.ariaInvalid = problem && !isGroup ? "true" : null;
    if (!problem) return;
    for (const details of slot.closest("form").querySelectorAll("details")) details.open ||= details.contains(slot);
    (isGroup ? control.element.querySelector("button, input") : control.element).focus();
    slot.scrollIntoView({ block: "center" });
  }

  const parts = [label, control.element, control.beside, slot, help];
  return { element: h("div", { class: isGroup ? "field broad" : "field" }, parts), read: control.read, showProblem };
}
