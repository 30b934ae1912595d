// Numbers, times and the API's names, as a reader would write them.

import { h } from "./dom.js";

const NOUNS = { molecules: "compound", sequences: "sequence", proteins: "chain", gene_sets: "gene set" };

export function number(value) {
  return value.toLocaleString("en");
}

export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `top_features` becomes "Top features". */
export function humanised(name) {
  return capitalised(name.replaceAll("_", " "));
}

export function firstSentence(text) {
  return text.split(/(?<=(?:\w{3}|\))\.)\s/)[0];
}

/** Whether the file was a matrix in a format for single cells, which has no text to show. */
export function holdsCells(dataset) {
  return /h5|anndata|10x|fcs|mtx|market|sparse/i.test(dataset?.reading?.format ?? "");
}

export function nounOf(dataset) {
  return NOUNS[dataset?.type] ?? (holdsCells(dataset) ? "cell" : "sample");
}

/** Such as "72 samples × 7,129 features". */
export function sizeOf(dataset) {
  const items = counted(dataset.n_items, nounOf(dataset));
  if (dataset.type === "table") return `${items} × ${counted(dataset.n_features, "feature")}`;
  return dataset.type in NOUNS ? items : `${humanised(dataset.type)} of ${items}`;
}

export function time(stamp) {
  const text = new Date(stamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return h("time", { datetime: stamp }, text);
}

/** The server's text, with what it puts in backticks set as code. */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));
}
