// One of the API's lists as a table, with search. The server searches and pages, so a list may be of any length.

import { get } from "../core/api.js";
import { button, fill, h, refill, select } from "../core/dom.js";
import { humanised } from "../core/words.js";
import { problemBox } from "./problems.js";

const TYPING_PAUSE = 200;
const REFRESH_PAUSE = 2000;

/**
 * `columns` are `{ title, cell(item, reload), minor }`, and a minor one is left out on a phone. `filters` go with every
 * request. `menus` gives the choices of other filters, and `onSearch` is told what is in force. One that `isBrief` has its
 * first page alone.
 */
export async function listTable({
  path,
  noun,
  columns,
  signal,
  empty,
  filters,
  menus = {},
  search = {},
  onSearch,
  limit = 50,
  isBrief,
}) {
  const body = h("tbody");
  const headings = columns.map(({ title, minor }) => h("th", { class: minor && "minor" }, title));
  const table = h("table", { class: "list", "aria-label": noun }, h("thead", {}, h("tr", {}, headings)), body);
  const status = h("div", { role: "status", class: "soft" });
  const more = button("Show more", () => load(cursor));
  const words = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": `Search the ${noun}`,
    value: search.q,
  });
  const choices = Object.entries(menus).map(([name, options]) =>
    select({ name, "aria-label": humanised(name) }, [["", `Any ${name}`], ...options], search[name]),
  );
  const inForce = () => ({
    q: words.value.trim(),
    ...Object.fromEntries(choices.map(({ name, value }) => [name, value])),
  });
  let items = [];
  let cursor = null;
  let latest = 0;
  let timer;

  async function load(from) {
    clearTimeout(timer);
    const request = ++latest;
    const asked = inForce();
    try {
      const page = await get(path, { signal, query: { ...asked, ...filters, limit, cursor: from } });
      if (request !== latest) return;
      items = from ? [...items, ...page.items] : page.items;
      cursor = page.next_cursor;
      show(Object.values(asked).some(Boolean) ? "Nothing matches." : empty);
    } catch (error) {
      if (!signal?.aborted && request === latest) fill(status, problemBox(error));
    }
  }

  function show(ifNone) {
    const cells = (item) => columns.map(({ cell, minor }) => h("td", { class: minor && "minor" }, cell(item, reload)));
    refill(
      body,
      items.map((item) => h("tr", {}, cells(item))),
    );
    table.hidden = items.length === 0;
    more.hidden = isBrief || !cursor;
    fill(status, items.length === 0 && ifNone);
    if (items.length <= limit && items.some((item) => item.finished_at === null))
      timer = setTimeout(load, REFRESH_PAUSE);
  }

  /** After a row's own button has removed the row, the focus needs another place. */
  async function reload() {
    await load();
    if (document.activeElement === document.body) words.focus();
  }

  function searchSoon() {
    onSearch?.(inForce());
    clearTimeout(timer);
    latest += 1;
    timer = setTimeout(load, TYPING_PAUSE);
  }

  await load();
  const isWhole = items.length < 6 && !cursor;
  const tools = h(
    "div",
    { class: "actions", oninput: searchSoon, hidden: isBrief || (isWhole && !onSearch) },
    words,
    choices,
  );
  return h("div", { class: "stack" }, tools, table, status, more);
}
