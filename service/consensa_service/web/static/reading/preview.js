// A draft's preview: the file's own cells, whose roles can be corrected, or the dataset as it was read.

import { get } from "../core/api.js";
import { h, newId, refill } from "../core/dom.js";
import { holdsCells } from "../core/words.js";
import { problemBox } from "../parts/problems.js";
import { grid } from "./grid.js";
import { isLongTable, ROLE_OPTIONS, roleChoices, rolesOf, withRole } from "./roles.js";

/** Gives its `element`, and `update()` for when the draft has changed. `correct` is null if nothing may be changed. */
export function previewPanel(draft, correct) {
  const slot = h("div", { class: "preview" }, h("p", { class: "unseen" }, "Fetching the preview…"));
  const words = h("input", { type: "search", placeholder: "Find a column", "aria-label": "Find a column" });
  const name = newId();
  const side = (value, label) =>
    h("label", {}, h("input", { type: "radio", name, value, checked: value === "file" }), label);
  const sides = h(
    "div",
    { class: "switch", role: "radiogroup", "aria-label": "What to show" },
    side("file", "In the file"),
    side("read", "As read"),
  );
  const tools = h("div", { class: "actions", oninput: update }, sides, words);
  const fetched = new Map();
  const onRole = correct && ((column, role) => correct((options) => withRole(options, column, role)));
  let latest = 0;

  function fetchOnce(path, query = {}) {
    const key = JSON.stringify([path, Object.entries(query).sort()]);
    if (!fetched.has(key)) fetched.set(key, get([...path, "preview"], { query }));
    return fetched.get(key);
  }

  async function ofFile() {
    const cutting = Object.entries(draft.options).filter(([option]) => ![...ROLE_OPTIONS, "items"].includes(option));
    const type = draft.problem ? draft.options.type : draft.dataset.type;
    const query = { ...Object.fromEntries(cutting), ...(type === "molecules" && { type }) };
    const samplesAreColumns =
      !isLongTable(draft.dataset) && (draft.options.items ?? draft.dataset?.items) === "columns";
    return {
      preview: await fetchOnce(["files", draft.file], query),
      roleOf: rolesOf(draft),
      samplesAreColumns,
      choices: roleChoices(type, samplesAreColumns),
      onRole,
    };
  }

  async function ofDataset() {
    const preview = await fetchOnce(["datasets", draft.dataset.id]);
    return { preview, roleOf: (_, index) => ({ role: preview.roles[index] }) };
  }

  /** Cells have no text, so their roles are corrected on the dataset's columns and the names of those left out. */
  async function ofCells() {
    const { columns, rows, roles, n_columns } = await fetchOnce(["datasets", draft.dataset.id]);
    const unused = draft.dataset.reading.columns
      .filter((group) => group.role === "unused")
      .flatMap((group) => group.names);
    const roleOf = (_, index) => ({ role: roles[index] ?? "unused", isFixed: roles[index] === "id" });
    const preview = { columns: [...columns, ...unused], rows, n_columns: n_columns + unused.length };
    return { preview, roleOf, choices: [["Roles", ["feature", "annotation", "unused"]]], onRole };
  }

  /** Null if the file has no text to show, which its reading's problem then explains. */
  async function contents() {
    if (holdsCells(draft.dataset)) {
      sides.hidden = true;
      return ofCells();
    }
    const hasText = draft.file && (draft.problem || draft.dataset.reading.columns.length > 0);
    const wantsFile = draft.problem || sides.querySelector(":checked").value === "file";
    const text = hasText && wantsFile ? await ofFile().catch(() => null) : null;
    sides.hidden = Boolean(draft.problem) || !hasText || (wantsFile && !text);
    return text ?? (draft.problem ? null : ofDataset());
  }

  async function update() {
    const request = ++latest;
    try {
      const shown = await contents();
      if (request !== latest) return;
      const scrolled = slot.querySelector(".scroller")?.scrollLeft ?? 0;
      tools.hidden = !shown;
      refill(slot, shown && grid({ ...shown, words: words.value }));
      slot.querySelector(".scroller")?.scrollTo(scrolled, 0);
    } catch (error) {
      if (request === latest) refill(slot, problemBox(error));
    }
    slot.classList.add("loaded");
  }

  return { element: h("div", { class: "stack" }, tools, slot), update };
}
