// The kinds of job that the server runs. One that is not named here is shown under its own name.

import { get } from "./api.js";
import { humanised } from "./words.js";

export const MAIN_KIND = "consensus";

// In the order in which they are offered.
const TITLES = {
  consensus: "Consensus clustering",
  cluster: "One clustering",
  characterize: "Markers",
  assign: "New samples",
  compare: "Comparison",
  ensemble: "Ensemble of clusterings",
  explore: "Linkages and algorithms",
  pick: "Representatives",
  linkage_grid: "Gene clusters",
};

let catalogue;

export async function loadKinds() {
  const order = Object.keys(TITLES);
  const place = (kind) => (kind.name in TITLES ? order.indexOf(kind.name) : order.length);
  catalogue ??= (await get(["kinds"])).sort((one, other) => place(one) - place(other));
  return catalogue;
}

export function titleOf(name) {
  return Object.hasOwn(TITLES, name) ? TITLES[name] : humanised(name || "unknown kind");
}

/** The parameter that takes the kind's main dataset, as `{ name: value }`, or null if this dataset will not do. */
export function asMainInput(kind, dataset) {
  const { dataset: one, datasets: several } = kind.parameters.properties;
  if (!(one ?? several)?.["x-dataset-types"].includes(dataset.type)) return null;
  return one ? { dataset: dataset.id } : { datasets: [dataset.id] };
}

/** The same for a finished job that the kind can build on. `within` only narrows a job that has inputs of its own. */
export function asEarlierJob(kind, job) {
  const entry = Object.entries(kind.parameters.properties).find(
    ([name, about]) => name !== "within" && about["x-job-kinds"]?.includes(job.kind),
  );
  return entry ? { [entry[0]]: entry[1].type === "array" ? [job.id] : job.id } : null;
}
