// The rest of an upload's options, as a form made from the API's description of them.

import { fill, form, h } from "../core/dom.js";
import { namesIn, parameterForm } from "../forms/form.js";
import { problemBox } from "../parts/problems.js";

const ELSEWHERE = ["filename", "items", "external_id", "tags", "recipe"];
const IN_THE_PREVIEW = /_column$|^annotation_columns$/;

let schema;

async function loadSchema() {
  schema ??= (await (await fetch("openapi.json")).json()).components.schemas.UploadQuery;
  return schema;
}

/** Gives its `element`, and `update()`. The options that a problem names stand in the open, and the rest are folded. */
export function optionsPanel(draft, correct) {
  const named = h("div");
  const rest = h("div");
  const details = h("details", { ontoggle: update }, h("summary", {}, "More ways to read the file"), rest);

  async function show(slot, isWanted) {
    const properties = Object.entries((await loadSchema()).properties);
    const wanted = Object.fromEntries(properties.filter(([name]) => !ELSEWHERE.includes(name) && isWanted(name)));
    const fields = parameterForm({ properties: wanted }, draft.options, { isCommon: () => true });

    function readAgain() {
      const values = fields.read();
      const isElsewhere = ([name]) => !(name in wanted);
      correct((options) => ({ ...Object.fromEntries(Object.entries(options).filter(isElsewhere)), ...values }));
    }

    const submit = h("button", { type: "submit" }, "Read again");
    const hadFocus = slot.contains(document.activeElement);
    fill(slot, Object.keys(wanted).length > 0 && form({ class: "stack" }, readAgain, fields.element, submit));
    if (hadFocus) submit.focus({ preventScroll: true });
  }

  async function update() {
    const isNamed = (name) => !IN_THE_PREVIEW.test(name) && namesIn(draft.problem).includes(name);
    try {
      if (draft.problem) await show(named, isNamed);
      else fill(named);
      if (details.open) await show(rest, (name) => !isNamed(name));
    } catch (error) {
      fill(rest, problemBox(error));
    }
  }

  return { named, element: details, update };
}
