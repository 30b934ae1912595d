// Who is signed in. The key is sent once and kept nowhere; the cookie that stands for it is out of scripts' reach.

import { get, post, remove } from "./api.js";
import { button, fill, h } from "./dom.js";
import { showPage } from "./router.js";

/** The project and the scope, or null until someone signs in. */
export let session = null;

export async function loadSession() {
  try {
    setSession(await get(["session"]));
  } catch (error) {
    if (error.status !== 401) throw error;
  }
}

export async function signIn(key) {
  setSession(await post(["session"], undefined, { headers: { Authorization: `Bearer ${key}` } }));
  showPage();
}

async function signOut() {
  await remove(["session"]);
  signedOut();
}

/** A reload also drops all that the page has learnt of the project. */
function signedOut() {
  if (session) location.reload();
}

function setSession(current) {
  session = current;
  document.body.dataset.scope = session.scope;
  document.querySelector("nav").hidden = false;
  if (!session.key) return;
  const limit = { read: " (read-only)", assign: " (new samples only)" }[session.scope];
  const name = h("span", { class: "soft" }, session.project, limit);
  fill(document.querySelector("#account"), name, button("Sign out", signOut, { class: "plain" }));
}

window.addEventListener("signedout", signedOut);
