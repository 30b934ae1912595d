// The Python and the command line that repeat a job, to copy.

import { get } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { session } from "../core/session.js";
import { withCode } from "../core/words.js";
import { later } from "../parts/problems.js";

export function repetitionPanel(job) {
  const slot = h("div");
  const fromFiles = h("input", { type: "checkbox", onchange: show });

  async function snippets() {
    const query = { from_files: fromFiles.checked, url: new URL(".", location.href).href };
    const { python, command } = await get(["jobs", job.id, "repetition"], { query });
    return h("div", { class: "stack" }, snippet("Python", python), snippet("Command line", command));
  }

  function show() {
    fill(slot, later(snippets()));
  }

  show();
  const key =
    session.key && h("p", { class: "small" }, withCode("Both take your key from the variable `CONSENSA_API_KEY`."));
  return h(
    "div",
    { class: "stack" },
    h("label", { class: "tick" }, fromFiles, "Start from my files, not from the server's copies"),
    slot,
    key,
  );
}

function snippet(title, text) {
  const code = h("pre", {}, text);
  const status = h("span", { role: "status", class: "small" });

  /** Over plain HTTP a page has no `navigator.clipboard`, and copies by way of the selection. */
  async function copy() {
    getSelection().selectAllChildren(code);
    const copied =
      (await navigator.clipboard?.writeText(text).then(
        () => true,
        () => false,
      )) || document.execCommand("copy");
    fill(status, copied ? "Copied" : "Selected: press Ctrl-C");
  }

  const tools = h("div", { class: "actions" }, status, button("Copy", copy, { "aria-label": `Copy the ${title}` }));
  return h("div", {}, h("div", { class: "title-row" }, h("strong", {}, title), tools), code);
}
