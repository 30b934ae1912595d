// How a job, a dataset and a model appear in a row of a list.

import { h } from "../core/dom.js";
import { titleOf } from "../core/kinds.js";
import { link } from "../core/router.js";
import { counted, sizeOf, time } from "../core/words.js";

export const JOB_STATES = [
  ["queued", "Waiting"],
  ["running", "Running"],
  ["succeeded", "Done"],
  ["failed", "Failed"],
  ["cancelled", "Cancelled"],
];

export const CREATED = { title: "Created", minor: true, cell: (item) => time(item.created_at) };

export const JOB_COLUMNS = [
  {
    title: "Job",
    cell: (job) => [named(["jobs", job.id], jobTitle(job), job), h("div", { class: "small on-phone" }, filesOf(job))],
  },
  { title: "Data", minor: true, cell: filesOf },
  { title: "State", cell: (job) => badge(job.state, new Map(JOB_STATES).get(job.state)) },
  CREATED,
];

export const DATASET_COLUMNS = [
  { title: "File", cell: (dataset) => named(["datasets", dataset.id], dataset.filename, dataset) },
  { title: "Holds", cell: sizeOf },
  CREATED,
];

/** The kind, with what tells a job from the one that it went on from. */
export function jobTitle({ kind, spec }) {
  const ks = [spec.k ?? []].flat();
  const within = [spec.within_clusters ?? []].flat();
  const parts = [
    titleOf(kind),
    ks.length === 1 && `k = ${ks[0]}`,
    within.length > 0 && `within cluster ${within.join(", ")}`,
  ];
  return parts.filter(Boolean).join(", ");
}

function filesOf(job) {
  return job.inputs.map((input) => input.filename).join(", ");
}

export function jobName(job) {
  return [jobTitle(job), job.inputs[0]?.filename].filter(Boolean).join(": ");
}

export function modelName(model) {
  return `${model.name}@${model.version}`;
}

export function clustersOf(model) {
  return counted(Object.keys(model.sizes).length, "cluster");
}

export function badge(state, label) {
  return h("span", { class: `badge ${state}` }, label);
}

/** A link, above the user's own labels for the thing. */
export function named(path, name, { external_id, tags }) {
  const labels = [external_id, ...tags].filter(Boolean).join(" · ");
  return [
    h("a", { href: link(path), "data-key": path.join("/") }, name),
    labels && h("div", { class: "small" }, labels),
  ];
}

/** A last column, for what can be done with a row. */
export function actions(cell) {
  return { title: h("span", { class: "unseen" }, "Actions"), cell };
}
