// Showing the page that the address names. It stands after the `#`, so the server has one page to serve.
//
// A page is an async function of `{ id, query, signal }` that gives its elements. `signal` aborts when it is left.

import { problemBox } from "../parts/problems.js";
import { fill, h } from "./dom.js";

const main = document.querySelector("main");
let visit = new AbortController();
let findPage;

/** `pageFor` gives the page of a pattern such as `/jobs/:id`. */
export function startRouter(pageFor) {
  findPage = pageFor;
  window.addEventListener("hashchange", showPage);
  showPage();
}

export function link(path, query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return `#/${path.map(encodeURIComponent).join("/")}${search.size ? `?${search}` : ""}`;
}

export function go(path, query) {
  const target = link(path, query);
  if (target === location.hash) showPage();
  else location.hash = target;
}

/** Have the address follow the page, so that a reload or a bookmark finds it as it is. */
export function noteAddress(path, query) {
  history.replaceState(null, "", link(path, query));
}

/** Show the page of the present address, anew. */
export async function showPage() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const isFirst = !main.querySelector("h1");
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  main.setAttribute("aria-busy", "true");
  const elements = await elementsOfPage(signal).catch((error) =>
    deadEnd("This page cannot be shown", problemBox(error)),
  );
  if (signal.aborted) return;
  fill(main, elements).removeAttribute("aria-busy");
  const heading = main.querySelector("h1");
  document.title = `${heading.textContent} · Consensa`;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = location.hash.startsWith(tab.hash) ? "page" : null;
  }
  window.scrollTo(0, 0);
  heading.tabIndex = -1;
  if (!isFirst) heading.focus({ preventScroll: true });
}

async function elementsOfPage(signal) {
  const [path, search] = location.hash.slice(1).split("?");
  const [section = "", id] = path.split("/").slice(1);
  const page = await findPage(`/${section}${id ? "/:id" : ""}`);
  if (!page) return deadEnd("There is no such page");
  return page({ id: id && decodeURIComponent(id), query: new URLSearchParams(search), signal });
}

function deadEnd(title, reason) {
  return [h("h1", {}, title), reason, h("p", {}, h("a", { href: "#/" }, "Back to the start"))];
}
