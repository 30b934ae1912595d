// Deleting something, after asking. What builds on it goes too only after a second question.

import { remove } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { ask } from "./dialog.js";
import { attempt } from "./problems.js";

export function deleteButton(path, name, onDeleted) {
  const attributes = { class: "plain needs-full", "aria-label": `Delete ${name}`, "data-key": `delete ${path}` };
  return button("Delete", async () => (await confirmAndDelete(path, name)) && onDeleted(), attributes);
}

function confirmAndDelete(path, name) {
  return ask(`Delete ${name}?`, (close) => {
    const question = h("p", { role: "status" }, "This cannot be undone.");
    const slot = h("div");
    const confirm = button("Delete", () => attempt(confirm, slot, deleteIt), { class: "danger" });
    let cascade = false;

    async function deleteIt() {
      try {
        await remove(path, { query: cascade ? { cascade } : {} });
        close(true);
      } catch (error) {
        if (cascade || error.code !== "in_use" || !error.detail.includes("cascade")) throw error;
        cascade = true;
        fill(
          question,
          "Jobs build on it, or are still running. Deleting it also deletes those jobs and their results.",
        );
        confirm.replaceWith(more);
        keep.focus();
      }
    }

    // It stands on the other side, so that a double click cannot answer both questions.
    const more = button("Delete those jobs too", () => attempt(more, slot, deleteIt), { class: "danger last" });
    const keep = button("Keep it", () => close(false));
    return [question, slot, h("div", { class: "actions" }, confirm, keep)];
  });
}
