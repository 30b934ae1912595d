// The control for a parameter that gives a value to each of some names, such as a weight to each view.

import { button, h, labelled } from "../core/dom.js";

/** `{ element, read() }`, as for any control. `memberFor(value)` gives the same for one name's value. */
export function mappingControl(mapping, memberFor) {
  const rows = new Set();
  const list = h("div", { class: "stack" });
  const add = button("Add one", () => addRow("").focus());

  function addRow(name, value) {
    const row = { name: h("input", { type: "text", value: name }), member: memberFor(value) };
    const remove = () => {
      rows.delete(row);
      element.remove();
      add.focus();
    };
    const element = h(
      "div",
      { class: "fields entry" },
      labelled("For", row.name),
      row.member.element,
      button("Remove", remove, { class: "plain" }),
    );
    rows.add(row);
    list.append(element);
    return row.name;
  }

  function read() {
    const entries = [...rows].map(({ name, member }) => [name.value.trim(), member.read()]);
    const given = entries.filter(([, value]) => value !== undefined);
    return given.length > 0 ? Object.fromEntries(given) : undefined;
  }

  for (const [name, value] of Object.entries(mapping ?? {})) addRow(name, value);
  return { element: h("div", { class: "stack", role: "group" }, list, add), read };
}
