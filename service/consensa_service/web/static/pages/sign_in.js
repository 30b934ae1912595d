// Signing in with a key. It stands in for whichever page was asked for, which is shown afterwards.

import { Problem } from "../core/api.js";
import { form, h, labelled } from "../core/dom.js";
import { signIn } from "../core/session.js";
import { withCode } from "../core/words.js";
import { attempt } from "../parts/problems.js";

export function signInPage() {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const slot = h("div");

  function submit() {
    const text = key.value.trim();
    if (!/^[!-~]+$/.test(text))
      throw new Problem({ detail: "That is no key. A key starts with `csa_`, and has no spaces." });
    return signIn(text);
  }

  return form(
    { class: "card stack sign-in" },
    (control) => attempt(control, slot, submit),
    h("h1", {}, "Sign in"),
    labelled("Your key", key),
    slot,
    h("button", { type: "submit", class: "primary large" }, "Sign in"),
    h("p", { class: "small" }, withCode("Whoever runs this server can make you one with `consensa keys create`.")),
  );
}
