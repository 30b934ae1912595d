// The lists of what a project has stored.

import { h } from "../core/dom.js";
import { loadKinds, titleOf } from "../core/kinds.js";
import { link, noteAddress } from "../core/router.js";
import {
  actions,
  badge,
  CREATED,
  clustersOf,
  DATASET_COLUMNS,
  JOB_COLUMNS,
  JOB_STATES,
  jobName,
  modelName,
  named,
} from "../parts/columns.js";
import { deleteButton } from "../parts/deletion.js";
import { listTable } from "../parts/list.js";
import { formLink } from "../parts/submission.js";

const BATCH_STATES = [
  ["running", "Running"],
  ["finished", "Finished"],
];

export function datasetsPage(visit) {
  const columns = [...DATASET_COLUMNS, deletion("datasets", (dataset) => dataset.filename)];
  const add = h("a", { class: "button primary needs-full", href: link([]) }, "Add a file");
  return listPage(visit, "Data", add, { noun: "datasets", columns, empty: "No file has been added yet." });
}

export async function jobsPage(visit) {
  const kinds = (await loadKinds()).map(({ name }) => [name, titleOf(name)]);
  const columns = [...JOB_COLUMNS, deletion("jobs", jobName)];
  const add = h("a", { class: "button primary needs-full", href: link(["new"]) }, "New job");
  return listPage(visit, "Jobs", add, {
    noun: "jobs",
    columns,
    menus: { state: JOB_STATES, kind: kinds },
    empty: "No job has been run yet.",
  });
}

export function batchesPage(visit) {
  const name = (batch) => batch.external_id ?? batch.id;
  const columns = [
    { title: "Batch", cell: (batch) => named(["batches", batch.id], name(batch), { tags: batch.tags }) },
    { title: "State", cell: (batch) => badge(batch.state, new Map(BATCH_STATES).get(batch.state)) },
    CREATED,
    deletion("batches", name),
  ];
  const empty = "A batch is many jobs sent at once, by a script or a LIMS. There is none yet.";
  return listPage(visit, "Batches", null, { noun: "batches", columns, menus: { state: BATCH_STATES }, empty });
}

export function modelsPage(visit) {
  const place = (model) =>
    h("a", { class: "needs-writing", href: formLink({ kind: "assign", model: modelName(model) }) }, "Place samples");
  const columns = [
    { title: "Model", cell: (model) => named(["jobs", model.job], modelName(model), model) },
    {
      title: "Holds",
      minor: true,
      cell: (model) => [clustersOf(model), h("div", { class: "small" }, model.description)],
    },
    CREATED,
    actions((model, reload) => [place(model), deleteButton(["models", modelName(model)], modelName(model), reload)]),
  ];
  const empty = "A model is a clustering kept under a name, in which to place new samples. Save one from a result.";
  return listPage(visit, "Models", null, { noun: "models", columns, empty });
}

function deletion(route, nameOf) {
  return actions((item, reload) => deleteButton([route, item.id], nameOf(item), reload));
}

async function listPage({ query, signal }, title, add, list) {
  const search = Object.fromEntries(query);
  const onSearch = (asked) => noteAddress([list.noun], asked);
  const table = await listTable({ path: [list.noun], signal, search, onSearch, ...list });
  return [h("div", { class: "title-row" }, h("h1", {}, title), add), table];
}
