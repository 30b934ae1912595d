// Some of a project's jobs under a heading, on a page that is about something else.

import { h } from "../core/dom.js";
import { JOB_COLUMNS } from "./columns.js";
import { listTable } from "./list.js";

/** Null if there are no such jobs. `options` are those of `listTable`. */
export async function jobSection(heading, options) {
  const table = await listTable({ path: ["jobs"], noun: "jobs", columns: JOB_COLUMNS, limit: 10, ...options });
  return table.querySelector("td") && h("section", { class: "stack" }, heading, table);
}
