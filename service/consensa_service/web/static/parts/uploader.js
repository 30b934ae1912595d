// Taking a file from the user, by a drop or from the system's window, and sending and reading it.

import { Problem } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { Draft } from "../reading/draft.js";
import { archiveOf, belongTogether } from "./archive.js";
import { problemBox } from "./problems.js";

/**
 * Gives a `button` that asks for a file, a `status` for the progress, and `takeDrops(element)`. `onRead` gets the draft,
 * which holds a dataset or a problem. `options` are those of the first reading.
 */
export function uploader({ label, attributes, options = {}, signal, onRead }) {
  const status = h("div", { class: "uploading" });
  const input = h("input", { type: "file", multiple: true, hidden: true, onchange: () => take([...input.files]) });
  let transfer;

  async function take(files) {
    input.value = "";
    if (files.length === 0) return;
    if (files.length > 1 && !belongTogether(files)) {
      fill(status, problemBox({ detail: "Drop the data alone. Annotations are added in the next step." }));
      return;
    }
    const file = files.length > 1 ? archiveOf(files) : files[0];
    transfer?.abort();
    const mine = new AbortController();
    transfer = mine;
    signal?.addEventListener("abort", () => mine.abort());
    const text = h("p", { role: "status" }, `Sending ${file.name}…`);
    const bar = h("progress", { value: 0, "aria-label": "Upload" });
    const cancel = button("Cancel", () => mine.abort(), { class: "plain" });
    fill(status, text, bar, cancel);
    mine.signal.addEventListener("abort", () => fill(status));

    function onProgress(share) {
      bar.value = share;
      if (share < 1) return;
      bar.removeAttribute("value");
      fill(text, `Reading ${file.name}…`);
    }

    try {
      const draft = await Draft.ofUpload(file, options, onProgress, mine.signal);
      fill(status);
      onRead(draft);
    } catch (error) {
      if (!mine.signal.aborted) fill(status, problemBox(error));
    }
  }

  function takeDrops(element) {
    element.addEventListener("dragover", () => element.classList.add("dragged-over"));
    element.addEventListener("dragleave", () => element.classList.remove("dragged-over"));
    element.addEventListener("drop", (event) => {
      element.classList.remove("dragged-over");
      take([...event.dataTransfer.files]);
    });
    return element;
  }

  return { button: [button(label, () => input.click(), attributes), input], status, takeDrops };
}

/** A job that started now would go without the file that is still on its way. */
export function refuseDuringUpload(container) {
  if (container.querySelector(".uploading progress"))
    throw new Problem({ detail: "Wait until the file has been read." });
}
