// The way back to a link into the API, such as a report's, that was followed before signing in or from another site.

import { Problem } from "../core/api.js";
import { h } from "../core/dom.js";

export function openPage({ query }) {
  const api = new URL("v1/", location.href);
  const target = new URL(query.get("path") ?? "", location.href);
  if (!target.href.startsWith(api.href)) throw new Problem({ detail: "This link leads to nothing on this server." });
  location.replace(target);
  return [h("h1", {}, "Opening…"), h("p", {}, h("a", { href: target }, "If nothing happens, open it here."))];
}
