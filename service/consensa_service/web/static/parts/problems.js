// Showing what went wrong, beside what caused it.

import { fill, h } from "../core/dom.js";
import { withCode } from "../core/words.js";

export function problemBox(problem, ...remedies) {
  const text = h("p", {}, withCode(problem.detail ?? `Something went wrong in this page: ${problem.message}`));
  return h("div", { class: "problem", role: "alert" }, text, remedies);
}

export function warningList(warnings) {
  const entries = warnings.map((warning) => h("li", {}, withCode(warning)));
  return entries.length > 0 && h("ul", { class: "warnings", "aria-label": "Warnings" }, entries);
}

/** Do what a control asks, one call at a time, and show any problem in `slot`. The control keeps the focus. */
export async function attempt(control, slot, work) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  fill(slot);
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") fill(slot, problemBox(error));
  } finally {
    control.ariaDisabled = null;
  }
}

/** An element that gets the outcome of a promise, or its problem. */
export function later(promise) {
  const slot = h("div");
  promise.then(
    (elements) => fill(slot, elements),
    (error) => error.name === "AbortError" || fill(slot, problemBox(error)),
  );
  return slot;
}
