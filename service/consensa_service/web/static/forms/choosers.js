// Windows in which to choose a stored dataset, a finished job or a saved model, or to correct a file's reading.

import { button, h } from "../core/dom.js";
import { sizeOf, time } from "../core/words.js";
import { actions, clustersOf, jobName, modelName } from "../parts/columns.js";
import { ask } from "../parts/dialog.js";
import { listTable } from "../parts/list.js";
import { later } from "../parts/problems.js";
import { readingEditor } from "../reading/editor.js";

export function chooseDataset(types) {
  return chooseFrom("Choose a dataset", ["datasets"], { type: types }, (dataset) => dataset.filename, sizeOf);
}

export function chooseJob(kinds) {
  const about = (job) => [job.external_id, job.spec.algorithm, ...job.tags].filter(Boolean).join(" · ");
  return chooseFrom("Choose a finished job", ["jobs"], { kind: kinds, state: "succeeded" }, jobName, about);
}

export function chooseModel() {
  return chooseFrom("Choose a saved model", ["models"], {}, modelName, clustersOf);
}

/** Resolves when the window is closed. The draft then has its corrections. */
export async function checkReading(draft) {
  const contents = (close) => [readingEditor(draft, () => {}), button("Done", close, { class: "primary" })];
  await ask(`How ${draft.filename} was read`, contents, { wide: true });
  await draft.settled;
}

function chooseFrom(title, path, filters, nameOf, about) {
  return ask(
    title,
    (close) => {
      const columns = [
        { title: "Name", cell: (item) => [nameOf(item), h("div", { class: "small" }, about(item))] },
        { title: "Created", minor: true, cell: (item) => time(item.created_at) },
        actions((item) => button("Choose", () => close(item), { "aria-label": `Choose ${nameOf(item)}` })),
      ];
      return later(listTable({ path, noun: path[0], columns, filters, limit: 20, empty: "None fits here yet." }));
    },
    { wide: true },
  );
}
