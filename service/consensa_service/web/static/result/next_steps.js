// Where to go on from a result. Every kind that can build on the job is offered, and the usual ones in plain words.

import { get, post } from "../core/api.js";
import { button, form, h, labelled, select } from "../core/dom.js";
import { asEarlierJob, MAIN_KIND, titleOf } from "../core/kinds.js";
import { go } from "../core/router.js";
import { firstSentence, withCode } from "../core/words.js";
import { ask } from "../parts/dialog.js";
import { attempt } from "../parts/problems.js";
import { formLink, runOrCorrect } from "../parts/submission.js";

/** `clusters` are the numbers of the result's clusters. */
export function nextSteps(job, overview, kinds, clusters) {
  const slot = h("div");
  const parameters = kinds.find((kind) => kind.name === job.kind).parameters.properties;
  const jobRequest = async () => (await get(["jobs", job.id, "repetition"])).request;
  const action = (label, work) => button(label, (event) => attempt(event.currentTarget, slot, work));
  const toForm = (label, request) => h("a", { class: "button", href: formLink(request) }, label);

  /** Run what `change` makes of the job's request and a control's value. */
  function variation(control, label, change) {
    const run = async () => runOrCorrect(change(await jobRequest(), Number(control.value)));
    const submit = h("button", { type: "submit", "aria-label": label }, "Run");
    return form({ class: "actions" }, (pressed) => attempt(pressed, slot, run), control, submit);
  }

  function follower(kind) {
    const input = asEarlierJob(kind, job);
    const isForChemists = kind.name === "pick" && !overview.of_compounds;
    if (!input || isForChemists) return null;
    const request = { kind: kind.name, ...input };
    if (kind.name === "characterize") {
      const find = () => runOrCorrect({ ...request, annotations: job.spec.annotations ?? undefined });
      return step(
        "Markers",
        "Which features set each cluster apart, and which annotations go with it.",
        action("Find markers", find),
      );
    }
    if (kind.name === "assign") {
      const controls = [
        toForm("Place samples", request),
        button("Save as a model", () => saveModel(job), { class: "plain" }),
      ];
      return step("New samples", "Put new samples into these clusters, without changing them.", controls);
    }
    if (kind.name === "compare") {
      return step(
        "Comparison",
        "See which clusters survive other methods, or how they match other jobs.",
        toForm("Compare", request),
      );
    }
    return step(titleOf(kind.name), firstSentence(kind.description), toForm("Set it up", request));
  }

  function anotherK() {
    const k = h("input", {
      type: "number",
      min: 2,
      required: true,
      value: clusters.length + 1,
      "aria-label": "Number of clusters",
    });
    const change = (request, value) => ({ ...request, k: value, largest_k: undefined });
    return step("Another k", "Run it again for this number of clusters.", variation(k, "Run with this k", change));
  }

  function subClusters() {
    const which = select(
      { "aria-label": "Cluster to split" },
      clusters.slice(0, 100).map((cluster) => [cluster, `Cluster ${cluster}`]),
    );
    // A kind that cannot keep to one cluster leaves that to the main kind, with the data prepared in the same way.
    const splitter = (request) =>
      "within" in parameters ? request : { kind: MAIN_KIND, dataset: request.dataset, preprocess: request.preprocess };
    const change = (request, value) => ({
      ...splitter(request),
      within: job.id,
      within_clusters: [value],
      k: undefined,
      largest_k: undefined,
    });
    return step(
      "Sub-clusters",
      "Look for clusters within one cluster.",
      variation(which, "Run on this cluster", change),
    );
  }

  const changeOptions = async () => {
    location.hash = formLink(await jobRequest());
  };
  const [firstFollower, ...followers] = kinds.map(follower).filter(Boolean);
  const steps = [
    firstFollower,
    overview.is_clustering && anotherK(),
    overview.is_clustering && clusters.length > 1 && subClusters(),
    followers,
    step(
      "Other options",
      "Change any of this job's settings, and run it again.",
      action("Change options", changeOptions),
    ),
  ];
  return h("section", { class: "stack needs-full" }, h("h2", {}, "Go on"), h("div", { class: "tiles" }, steps), slot);
}

function step(title, about, controls) {
  return h(
    "div",
    { class: "tile" },
    h("h3", {}, title),
    h("p", { class: "small" }, withCode(about)),
    h("div", { class: "actions" }, controls),
  );
}

async function saveModel(job) {
  const saved = await ask("Save as a model", (close) => {
    const name = h("input", { type: "text", required: true, autofocus: true, autocomplete: "off" });
    const slot = h("div");
    const save = async () => close(await post(["models"], { name: name.value.trim(), job: job.id }));
    const help = h("p", { class: "small" }, "Letters, digits and _.- only. Saving under a name again adds a version.");
    const field = labelled("Name", name);
    const submit = h("button", { type: "submit", class: "primary" }, "Save");
    return form({ class: "stack" }, (pressed) => attempt(pressed, slot, save), field, help, slot, submit);
  });
  if (saved) go(["models"]);
}
