// The choice of which way the samples run.

import { h } from "../core/dom.js";
import { isLongTable } from "./roles.js";

/** `correct` is null if nothing may be changed. `name` is that of the group of radio buttons. */
export function orientationChoice(draft, correct, name) {
  const { dataset, problem, options } = draft;
  const type = problem ? (options.type ?? "table") : dataset.type;
  const isFixed = /h5|anndata|10x|fcs/i.test(dataset?.reading?.format ?? ""); // These formats say which way.
  const cannotHelp = problem && !dataset && !options.items && !problem.detail.includes("`items");
  if (type !== "table" || cannotHelp || (isFixed && !options.items)) return null;
  const readAs = dataset && (dataset.items ?? "rows");
  const chosen = draft.needsOrientation ? null : (options.items ?? readAs);
  const labels = isLongTable(dataset)
    ? { rows: "Cluster the samples", columns: "Cluster the analytes" }
    : { rows: "Each row is a sample", columns: "Each column is a sample" };

  function choice(items) {
    const names = dataset && (items === readAs ? dataset.first_ids : dataset.first_features);
    const onchange = () => correct((given) => ({ ...given, items }));
    const state = { checked: items === chosen, disabled: !correct, "data-key": items };
    return h(
      "label",
      { class: "orientation" },
      h("input", { type: "radio", name, onchange, ...state }),
      h("span", { class: `stripes ${items}` }),
      h(
        "span",
        {},
        h("strong", {}, labels[items]),
        names && h("span", { class: "small" }, `${names.slice(0, 3).join(", ")}, …`),
      ),
    );
  }

  const question = correct ? " Say which you want to cluster." : "";
  const remark =
    (draft.needsOrientation && `This table is so tall that it may be genes × samples.${question}`) ||
    (draft.wasTurned && "The rows look like genes, so the columns were taken for the samples.");
  return h(
    "fieldset",
    {},
    h("legend", {}, "Which way do the samples run?"),
    h("div", { class: "orientations" }, choice("rows"), choice("columns")),
    remark && h("p", { class: draft.needsOrientation ? "question" : "small" }, remark),
  );
}
