// How a file was read, with the controls that correct it.

import { button, fill, h, newId, refill } from "../core/dom.js";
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
  const fixed =
    !draft.file &&
    h("p", { class: "small" }, "The server has no copy of this file, so to read it in another way, drop it again.");
  const element = h(
    "div",
    { class: "stack reading", tabindex: -1 },
    trouble,
    options?.named,
    orientation,
    preview.element,
    notes,
    options?.element,
    fixed,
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
