// Starting a job from a page that has no form for it.

import { post } from "../core/api.js";
import { go, link } from "../core/router.js";

export function formLink({ kind, ...parameters }) {
  return link(["new", kind], { with: JSON.stringify(parameters) });
}

/** Go to the job or, if it is refused, to its form, where the reason stands beside the parameter at fault. */
export async function runOrCorrect(request) {
  try {
    go(["jobs", (await post(["jobs"], request)).id]);
  } catch (error) {
    if (error.status !== 422) throw error;
    const { kind, ...parameters } = request;
    go(["new", kind], { with: JSON.stringify(parameters), check: "yes" });
  }
}
