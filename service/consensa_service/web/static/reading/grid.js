// The top of a table, with each column's role above it.

import { h } from "../core/dom.js";
import { counted, number } from "../core/words.js";
import { roleLabel } from "./roles.js";

const MOST_OF_A_ROLE = 16;

/**
 * Of a wide table it shows the first columns of each role, so a label at the far end is seen too. `words` narrow the
 * columns by name. With `onRole(name, role)` the roles can be changed to any of `choices`.
 */
export function grid({ preview, roleOf, samplesAreColumns, words, choices, onRole }) {
  const columns = shownColumns(preview.columns, roleOf, words);

  function roleControl({ name, role, reason, isFixed }) {
    if (!onRole || isFixed) return h("span", { class: "role" }, roleLabel(role, samplesAreColumns));
    const option = (value) => h("option", { value, selected: value === role }, roleLabel(value, samplesAreColumns));
    const isOffered = choices.some(([, roles]) => roles.includes(role));
    const attributes = { class: "role", title: reason, "aria-label": `Role of ${name}`, "data-key": `role ${name}` };
    const groups = choices.map(([label, roles]) => h("optgroup", { label }, roles.map(option)));
    const onchange = (event) => onRole(name, event.target.value);
    return h("select", { ...attributes, onchange }, !isOffered && option(role), groups);
  }

  const row = (tag, text) =>
    h(
      "tr",
      {},
      columns.map((column) => h(tag, { "data-role": column.role }, text(column))),
    );
  const table = h(
    "table",
    { class: "grid" },
    h(
      "thead",
      {},
      row("td", roleControl),
      row("th", ({ name }) => name),
    ),
    h(
      "tbody",
      {},
      preview.rows.map((cells) => row("td", ({ index }) => cells[index])),
    ),
  );
  const part = columns.length < preview.n_columns ? `${number(columns.length)} of` : "all";
  const extent = `The first ${counted(preview.rows.length, "row")}, and ${part} ${counted(preview.n_columns, "column")}.`;
  return [
    columns.length > 0 && h("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": "Preview" }, table),
    h("p", { class: "small" }, extent),
  ];
}

function shownColumns(names, roleOf, words) {
  const wanted = words.trim().toLowerCase();
  const counts = new Map();
  const columns = [];
  names.forEach((name, index) => {
    if (!name.toLowerCase().includes(wanted)) return;
    const column = { name, index, ...roleOf(name, index) };
    counts.set(column.role, (counts.get(column.role) ?? 0) + 1);
    // All that are not measurements deserve a look, within reason.
    const most = ["feature", ""].includes(column.role) ? MOST_OF_A_ROLE : 4 * MOST_OF_A_ROLE;
    if (counts.get(column.role) <= most) columns.push(column);
  });
  return columns;
}
