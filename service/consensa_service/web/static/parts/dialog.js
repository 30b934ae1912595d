// A window above the page. The browser keeps the focus inside it, closes it on Escape and gives the focus back.

import { button, h, newId } from "../core/dom.js";

/** `contents` is given a function that closes the window with an answer. Closed in any other way, it answers null. */
export function ask(title, contents, { wide = false } = {}) {
  return new Promise((resolve) => {
    const heading = h("h2", { id: newId() }, title);
    const dialog = h("dialog", { "aria-labelledby": heading.id, class: wide && "wide" });
    const close = (answer) => {
      resolve(answer);
      dialog.close();
    };
    dialog.addEventListener("close", () => {
      resolve(null);
      dialog.remove();
    });
    const dismiss = button("Close", () => close(null), { class: "plain" });
    dialog.append(h("div", { class: "title-row" }, heading, dismiss), h("div", { class: "stack" }, contents(close)));
    document.body.append(dialog);
    dialog.showModal();
  });
}
