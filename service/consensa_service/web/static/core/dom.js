// Making elements. Text is only ever added as text, never as markup.

/** An element. `onclick` and the like are listeners, and an attribute or a child that is null or false is left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace all that is in the element. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

/** As `fill`, but the focus stays with the control that has the same `data-key` as the one that had it. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** A control under its label. */
export function labelled(label, control) {
  return h("label", { class: "field" }, h("span", { class: "label" }, label), control);
}

/** A form that stays on the page. */
export function form(attributes, onsubmit, ...children) {
  const element = h("form", attributes, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onsubmit(element.querySelector("[type=submit]"));
  });
  return element;
}

/** `choices` are pairs of a value and its label. */
export function select(attributes, choices, chosen) {
  const options = choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", attributes, options);
}

/** A section that is folded away. `contents` is called when it is first opened. */
export function folded(title, contents) {
  const element = h("details", {}, h("summary", {}, title));
  element.addEventListener("toggle", () => element.append(h("div", {}, contents())), { once: true });
  return element;
}

let lastId = 0;

export function newId() {
  lastId += 1;
  return `element-${lastId}`;
}

function isShown(value) {
  return value !== null && value !== undefined && value !== false;
}
