// How a file was read, with the controls that correct it.

import { button, fill, h, newId, refill } from "../core/dom.js";
import { link } from "../core/router.js";
import { session } from "../core/session.js";
import { humanised } from "../core/words.js";
import { problemBox, warningList } from "../parts/problems.js";
import { optionsPanel } from "./options.js";
import { orientationChoice } from "./orientation.js";
import { previewPanel } from "./preview.js";

/** `onChange` is called whenever the draft has been read again. */
export function readingEditor(draft, onChange) {
  const mayCorrect = draft.file && session.scope !== "read" ? correct : null;
  const [orientation, trouble, notes] = [h("div"), h("div"), h("div")];
  const status = h("p", { role: "status", class: "unseen" });
  const preview = previewPanel(draft, mayCorrect);
  const options = mayCorrect && optionsPanel(draft, correct);
  const element = h(
    "div",
    { class: "stack reading", tabindex: -1 },
    !draft.file && withoutFile(),
    trouble,
    options?.named,
    orientation,
    preview.element,
    notes,
    options?.element,
    status,
  );
  const radioName = newId();

  async function correct(change) {
    element.setAttribute("aria-busy", "true");
    const reading = draft.correct(change);
    await reading;
    if (reading !== draft.settled) return;
    element.removeAttribute("aria-busy");
    fill(status, draft.problem ? "" : `Read again. ${draft.dataset.summary ?? ""}`);
    const hadFocus = trouble.contains(document.activeElement) || options.named.contains(document.activeElement);
    show();
    if (hadFocus) element.focus({ preventScroll: true }); // What settled the problem has gone with it.
    onChange();
  }

  /** A button for each setting that the problem proposes, such as `matrix=distances`, and one to step back. */
  function remedies() {
    const proposals = [...draft.problem.detail.matchAll(/`(\w+)=([\w.-]+)`/g)];
    const buttons = proposals.map(([, name, value]) =>
      button(name === "items" ? `The samples are in ${value}` : `${humanised(name)}: ${value}`, () =>
        correct((given) => ({ ...given, [name]: value })),
      ),
    );
    if (draft.dataset) buttons.push(button("Undo", () => correct(() => draft.dataset.reading.options)));
    return buttons.length > 0 && h("div", { class: "actions" }, buttons);
  }

  function show() {
    refill(orientation, orientationChoice(draft, mayCorrect, radioName));
    fill(trouble, draft.problem && problemBox(draft.problem, remedies()));
    fill(notes, !draft.problem && warningList(draft.dataset.warnings));
    preview.update();
    options?.update();
  }

  show();
  return element;
}

/** A dataset that a script sent, or a job made, has no kept file to read again. */
function withoutFile() {
  const again = h("a", { href: link([]) }, "add the file on the start page");
  return h(
    "p",
    { class: "small" },
    "The server keeps no file for this dataset, so its reading cannot be corrected here.",
    h("span", { class: "needs-full" }, " To read it in another way, ", again, "."),
  );
}
