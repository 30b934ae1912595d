// The choice of a kind of job: of those that fit a dataset, or of all.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { asMainInput, loadKinds, titleOf } from "../core/kinds.js";
import { firstSentence, withCode } from "../core/words.js";
import { formLink } from "../parts/submission.js";

export async function kindsPage({ query, signal }) {
  const id = query.get("dataset");
  const [kinds, dataset] = await Promise.all([loadKinds(), id && get(["datasets", id], { signal })]);

  function tile(kind) {
    const input = dataset ? asMainInput(kind, dataset) : {};
    const annotations = ("annotations" in kind.parameters.properties && query.get("annotations")) || undefined;
    const about = h("span", { class: "small" }, withCode(firstSentence(kind.description)));
    const href = input && formLink({ kind: kind.name, ...input, annotations });
    return input && h("a", { class: "tile", href }, h("strong", {}, titleOf(kind.name)), about);
  }

  return [
    h("h1", {}, dataset ? `Analyses of ${dataset.filename}` : "New job"),
    h("div", { class: "tiles" }, kinds.map(tile)),
  ];
}
