// The controls for plain values. Each is `{ element, read() }`, and reads as undefined while it is at its default.
//
// Text that is no number is sent as it stands, so that the server's one set of rules says what is wrong with it.

import { h, newId, select } from "../core/dom.js";

const LONGEST_RANGE = 1001;

/** `fallback` is the parameter's default, and `columns` are names to suggest for text. */
export function plainControl({ single, listed }, value, fallback, columns) {
  const values = listed ?? single;
  if (!values || ["object", "array", undefined].some((type) => values.types.has(type))) return jsonBox(value);
  if (listed?.choices) return tickList(listed.choices, value, fallback);
  if (listed) return listed.types.has("string") ? lineBox(value, fallback) : numbersBox(value, fallback);
  if (single.choices) return menu(single.choices, value, fallback);
  if (single.types.has("boolean")) return menu([true, false], value, fallback);
  return single.types.has("number")
    ? textBox(value, fallback ?? "automatic", numberOrText)
    : textBox(value, fallback, String, columns);
}

function menu(choices, value, fallback) {
  const label = (choice) => ({ true: "yes", false: "no" })[choice] ?? String(choice).replaceAll("_", " ");
  const others = choices.filter((choice) => choice !== fallback);
  const first = ["", fallback === undefined ? "automatic" : `${label(fallback)} (default)`];
  const element = select({}, [first, ...others.map((choice) => [String(choice), label(choice)])], String(value));
  return { element, read: () => others[element.selectedIndex - 1] };
}

function tickList(choices, value, fallback) {
  const usual = [fallback ?? []].flat();
  const given = [value ?? usual].flat();
  // Those that are ticked come first, in their own order, which may matter.
  const ordered = [...given, ...choices.filter((choice) => !given.includes(choice))];
  const boxes = ordered.map((choice) => h("input", { type: "checkbox", checked: given.includes(choice) }));
  const labels = boxes.map((box, index) => h("label", {}, box, String(ordered[index])));

  function read() {
    const ticked = ordered.filter((_, index) => boxes[index].checked);
    return String(ticked) === String(usual) ? undefined : ticked;
  }

  return { element: h("div", { class: "ticks", role: "group" }, labels), read };
}

function textBox(value, fallback, parse, columns = []) {
  const input = h("input", { type: "text", value, placeholder: fallback, autocomplete: "off", spellcheck: "false" });
  const suggestions =
    columns.length > 0 &&
    h(
      "datalist",
      { id: newId() },
      columns.map((name) => h("option", { value: name })),
    );
  if (suggestions) input.setAttribute("list", suggestions.id);
  return {
    element: input,
    beside: suggestions,
    read: () => (input.value.trim() ? parse(input.value.trim()) : undefined),
  };
}

function numbersBox(value, fallback) {
  const parse = (text) =>
    text
      .replace(/\s*(–|-|to)\s*/g, "-")
      .split(/[\s,;]+/)
      .filter(Boolean)
      .flatMap(expanded);
  return textBox(numbersText(value), numbersText(fallback) || "such as 3, or 2-6", parse);
}

function lineBox(value, fallback) {
  const lines = (given) => [given ?? []].flat().join("\n");
  const element = h("textarea", { rows: 2, placeholder: lines(fallback) || "one on each line" }, lines(value));
  const entries = () =>
    element.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const untouched = () => (Array.isArray(value) && value.length === 0 ? value : undefined);
  return { element, read: () => (entries().length > 0 ? entries() : untouched()) };
}

function jsonBox(value) {
  const parse = (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  };
  return textBox(value === undefined ? "" : JSON.stringify(value), "JSON", parse);
}

function numberOrText(text) {
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

/** `2-4` stands for 2, 3 and 4. */
function expanded(piece) {
  const [, first, last] = piece.match(/^(\d+)-(\d+)$/)?.map(Number) ?? [];
  if (!(first <= last)) return [numberOrText(piece)];
  return Array.from({ length: Math.min(last - first + 1, LONGEST_RANGE) }, (_, step) => first + step);
}

function numbersText(given) {
  const numbers = [given ?? []].flat();
  const isRange =
    numbers.length > 2 && numbers.every((value, step) => Number.isInteger(value) && value === numbers[0] + step);
  return isRange ? `${numbers[0]}-${numbers.at(-1)}` : numbers.join(", ");
}
