// The form of one kind of job. Its values are kept in the address, as `with`.

import { get, Problem, post } from "../core/api.js";
import { fill, form, h, labelled } from "../core/dom.js";
import { loadKinds, titleOf } from "../core/kinds.js";
import { go, noteAddress } from "../core/router.js";
import { withCode } from "../core/words.js";
import { parameterForm } from "../forms/form.js";
import { attempt, problemBox } from "../parts/problems.js";
import { refuseDuringUpload } from "../parts/uploader.js";

// Beside these, a form shows what its kind requires and what its example sets.
const COMMON = ["dataset", "datasets", "job", "jobs", "k", "algorithm", "annotations"];

/** With `check` in the query, the values are checked at once. With `failed`, a job's id, its error is shown. */
export async function newJobPage({ id, query, signal }) {
  const kind = (await loadKinds()).find(({ name }) => name === id);
  if (!kind) throw new Problem({ detail: `There is no kind of job called ${id}.` });
  const values = JSON.parse(query.get("with") ?? "{}");
  const common = [...COMMON, ...(kind.parameters.required ?? []), ...Object.keys(kind.example)];
  const [columns, problem] = await Promise.all([annotationNames(values), firstProblem(kind, values, query)]);
  const fields = parameterForm(kind.parameters, values, { isCommon: (name) => common.includes(name), columns });
  const slot = h("div");
  const name = h("input", { type: "text", maxlength: 255, autocomplete: "off" });

  function show(error) {
    if (!fields.showProblem(error)) fill(slot, problemBox(error));
  }

  async function submit() {
    refuseDuringUpload(fields.element);
    fields.showProblem(null);
    const request = { kind: kind.name, ...fields.read(), external_id: name.value.trim() || undefined };
    await post(["jobs"], request).then((job) => go(["jobs", job.id]), show);
  }

  const remember = () => signal.aborted || noteAddress(["new", kind.name], { with: JSON.stringify(fields.read()) });
  const naming = labelled(["Name ", h("span", { class: "small" }, "(optional)")], name);
  const foot = h(
    "div",
    { class: "actions foot" },
    naming,
    h("button", { type: "submit", class: "primary large" }, "Run"),
  );
  if (problem) requestAnimationFrame(() => show(problem)); // By then the page is shown, and a field can take the focus.
  return [
    h("div", {}, h("h1", {}, titleOf(kind.name)), h("p", { class: "soft" }, withCode(kind.description))),
    form(
      { class: "card stack", onchange: remember },
      (control) => attempt(control, slot, submit),
      fields.element,
      slot,
      foot,
    ),
  ];
}

async function firstProblem(kind, values, query) {
  if (query.has("failed")) return (await get(["jobs", query.get("failed")])).error;
  if (!query.has("check")) return null;
  return post(["jobs"], { kind: kind.name, ...values }, { query: { dry_run: true } }).then(
    () => null,
    (error) => error,
  );
}

/** The annotation columns of the datasets that the form starts with. */
async function annotationNames(values) {
  const ids = Object.values(values).filter((value) => typeof value === "string" && value.startsWith("ds_"));
  const datasets = await Promise.allSettled(ids.map((id) => get(["datasets", id])));
  return datasets.flatMap((outcome) => outcome.value?.annotations ?? []);
}
