// One batch: how far it has come, and its jobs.

import { address, follow, get, post } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { go, showPage } from "../core/router.js";
import { number, withCode } from "../core/words.js";
import { JOB_COLUMNS, JOB_STATES } from "../parts/columns.js";
import { deleteButton } from "../parts/deletion.js";
import { listTable } from "../parts/list.js";
import { attempt, problemBox } from "../parts/problems.js";

export async function batchPage({ id, signal }) {
  const path = ["batches", id];
  const outcome = { title: "Error", minor: true, cell: (job) => withCode(job.error?.detail ?? "") };
  const columns = [...JOB_COLUMNS.slice(0, -1), outcome];
  const [batch, jobs] = await Promise.all([
    get(path, { signal }),
    listTable({ path: ["jobs"], noun: "jobs", columns, menus: { state: JOB_STATES }, filters: { batch: id }, signal }),
  ]);
  const name = batch.external_id ?? batch.id;
  const counts = h("p", { class: "lead" });
  const bar = h("progress", { max: batch.jobs.length, "aria-label": "Jobs that have ended" });
  const slot = h("div");
  const action = (label, work) =>
    button(label, (event) => attempt(event.currentTarget, slot, work), { class: "needs-writing" });

  function show(current) {
    if (!current) return;
    const present = JOB_STATES.filter(([state]) => current.counts[state] > 0);
    fill(counts, present.map(([state, label]) => `${number(current.counts[state])} ${label.toLowerCase()}`).join(", "));
    bar.value = current.jobs.length - current.counts.queued - current.counts.running;
  }

  show(batch);
  const isRunning = !batch.finished_at;
  if (isRunning) follow(path, signal, show).then(showPage, (error) => signal.aborted || fill(slot, problemBox(error)));
  const retry = async () => go(["batches", (await post([...path, "retry"])).id]);
  const table = address([...path, "files", "assignments.csv"]);
  const tools = h(
    "div",
    { class: "actions" },
    isRunning && action("Cancel", () => post([...path, "cancel"])),
    !isRunning &&
      batch.counts.succeeded > 0 &&
      h("a", { class: "button", href: table, download: true }, "Download all assignments"),
    !isRunning && batch.counts.failed > 0 && action("Run the failed jobs again", retry),
  );
  return [
    h(
      "div",
      { class: "title-row" },
      h("h1", {}, name),
      deleteButton(path, name, () => go(["batches"])),
    ),
    h("div", { class: "card stack" }, counts, isRunning && bar, tools, slot),
    jobs,
  ];
}
