// The control for a parameter that takes datasets or finished jobs: one, a list, or several under names.

import { get } from "../core/api.js";
import { button, fill, h, refill } from "../core/dom.js";
import { sizeOf, time } from "../core/words.js";
import { jobName, modelName } from "../parts/columns.js";
import { uploader } from "../parts/uploader.js";
import { Draft } from "../reading/draft.js";
import { checkReading, chooseDataset, chooseJob, chooseModel } from "./choosers.js";

/** `{ element, read() }`, as for any control. It sends a `change` event, as they do. */
export function inputsControl(schema, { listed, mapped }, value) {
  const isMapping = Boolean(mapped);
  const types = schema["x-dataset-types"];
  const isSingle = !listed && !isMapping;
  const list = h("ul", { class: "chosen" });
  const tools = h("div", { class: "actions" });
  const element = h("div", { class: "inputs", role: "group" }, list, tools);
  // Each entry has its `id`, its `name` in a mapping, and once it is known the `draft` or the `job` behind it.
  let entries = isMapping
    ? Object.entries(value ?? {}).map(([name, id]) => ({ name, id }))
    : [value || []].flat().map((id) => ({ id }));

  function show() {
    refill(list, entries.map(row));
    tools.hidden = isSingle && entries.length > 0;
  }

  function changed() {
    show();
    element.dispatchEvent(new Event("change", { bubbles: true }));
    (tools.hidden ? list : tools).querySelector("button").focus();
  }

  function add(entry) {
    entries = isSingle ? [entry] : [...entries, entry];
    changed();
  }

  function addDraft(draft) {
    add({ id: draft.dataset.id, name: draft.filename.split(".")[0], draft });
  }

  async function addUpload(draft) {
    if (draft.problem || draft.needsOrientation) await checkReading(draft);
    if (draft.dataset) addDraft(draft);
  }

  async function check(entry) {
    await checkReading(entry.draft);
    entry.id = entry.draft.dataset.id;
    changed();
  }

  function drop(entry) {
    entries = entries.filter((other) => other !== entry);
    changed();
  }

  function row(entry) {
    const { draft, job, id } = entry;
    const title = draft?.filename ?? (job ? jobName(job) : id);
    const about = draft ? sizeOf(draft.dataset) : job && time(job.created_at);
    const rename = (event) => Object.assign(entry, { name: event.target.value });
    return h(
      "li",
      {},
      isMapping && h("input", { type: "text", value: entry.name, "aria-label": `Name of ${title}`, oninput: rename }),
      h("span", { class: "what" }, h("strong", {}, title), h("span", { class: "small" }, about)),
      draft && button("Check", () => check(entry), { class: "plain", "aria-label": `Check how ${title} was read` }),
      button("Remove", () => drop(entry), { class: "plain", "aria-label": `Remove ${title}`, "data-key": id }),
    );
  }

  function chooser(label, choose, take, attributes) {
    return button(
      label,
      async () => {
        const chosen = await choose();
        if (chosen) take(chosen);
      },
      attributes,
    );
  }

  if (types) {
    const options = types.includes("table") ? {} : { type: types[0] };
    const upload = uploader({ label: "Add a file", options, onRead: addUpload });
    const takeStored = (dataset) => addDraft(Draft.ofDataset(dataset));
    fill(
      tools,
      upload.button,
      chooser("Choose a stored one", () => chooseDataset(types), takeStored, { class: "plain needs-datasets" }),
    );
    upload.takeDrops(element).append(upload.status);
  } else {
    const jobs = chooser(
      "Choose a job",
      () => chooseJob(schema["x-job-kinds"]),
      (job) => add({ id: job.id, job }),
      { class: "needs-datasets" },
    );
    const models = chooser("Choose a saved model", chooseModel, (model) => add({ id: modelName(model) }));
    fill(tools, jobs, schema["x-saved-models"] && models);
  }

  function read() {
    if (entries.length === 0) return undefined;
    if (!isMapping) return isSingle ? entries[0].id : entries.map(({ id }) => id);
    const isRepeat = (name, index) => entries.findIndex((other) => other.name === name) < index;
    return Object.fromEntries(
      entries.map(({ name, id }, index) => [isRepeat(name, index) ? `${name}_${index + 1}` : name, id]),
    );
  }

  show();
  if (entries.length > 0) Promise.allSettled(entries.map(lookUp)).then(show);
  return { element, read };
}

/** Find what an entry's id stands for. One that cannot be found is shown by its id, and the server will say why. */
async function lookUp(entry) {
  if (/^ds_/.test(entry.id)) entry.draft = Draft.ofDataset(await get(["datasets", entry.id]));
  if (/^job_/.test(entry.id)) entry.job = await get(["jobs", entry.id]);
}
