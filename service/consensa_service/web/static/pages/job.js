// One job: its progress, and then its result or its error.

import { follow, get, post } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { go, link, showPage } from "../core/router.js";
import { capitalised, time } from "../core/words.js";
import { jobName, jobTitle } from "../parts/columns.js";
import { deleteButton } from "../parts/deletion.js";
import { attempt, problemBox } from "../parts/problems.js";
import { resultSections } from "../result/sections.js";

export async function jobPage({ id, signal }) {
  const job = await get(["jobs", id], { signal });
  const pages = { succeeded: resultSections, failed: unfinished, cancelled: unfinished };
  return [origin(job), await (pages[job.state] ?? underWay)(job, signal)];
}

/** What the job is, what it read and when. */
function origin(job) {
  const inputs = job.inputs.map(({ id, filename }) => h("a", { href: link(["datasets", id]) }, filename));
  const batch = job.batch && h("a", { href: link(["batches", job.batch]) }, "Its batch");
  const source = [job.spec.job, job.spec.within, job.spec.model].find((id) => /^job_/.test(id));
  const earlier = source && h("a", { href: link(["jobs", source]) }, "The job before");
  const facts = [h("strong", {}, jobTitle(job)), job.external_id, ...inputs, earlier, batch, time(job.created_at)];
  const list = h(
    "ul",
    { class: "facts" },
    facts.filter(Boolean).map((fact) => h("li", {}, fact)),
  );
  return h(
    "div",
    { class: "title-row" },
    list,
    deleteButton(["jobs", job.id], jobName(job), () => go(["jobs"])),
  );
}

function underWay(job, signal) {
  const stage = h("p", { role: "status" });
  const bar = h("progress", { "aria-label": "Progress" });
  const slot = h("div");
  const cancel = button("Cancel", () => attempt(cancel, slot, () => post(["jobs", job.id, "cancel"])), {
    class: "needs-writing",
  });

  function show(current) {
    const waiting = current?.state === "queued" ? "waiting for its turn" : "starting";
    const text = current ? `${capitalised(current.stage ?? waiting)}…` : "The server does not answer. Still trying…";
    if (stage.textContent !== text) fill(stage, text);
    if (current?.progress > 0) bar.value = current.progress;
  }

  show(job);
  follow(["jobs", job.id], signal, show).then(showPage, (error) => signal.aborted || fill(slot, problemBox(error)));
  const remark = h("p", { class: "small" }, "You can leave this page. The job goes on, and is listed under Jobs.");
  return h("section", { class: "card stack" }, h("h1", {}, "Working on it"), stage, bar, remark, slot, cancel);
}

async function unfinished(job, signal) {
  const repetition = await get(["jobs", job.id, "repetition"], { signal }).catch(() => null);
  const { kind, ...parameters } = repetition?.request ?? {};
  const href = link(["new", kind], { with: JSON.stringify(parameters), failed: job.error && job.id });
  return h(
    "section",
    { class: "card stack" },
    h("h1", {}, job.error ? "The job failed" : "The job was cancelled"),
    job.error && problemBox(job.error),
    repetition && h("a", { class: "button primary needs-writing", href }, "Change it and run it again"),
  );
}
