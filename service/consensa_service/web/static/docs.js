// The API's reference. Its requests go with the application's cookie, if the browser has signed in there.
//
// An example that builds on a finished job stands in `x-later-examples`, and names that job by another example, as in
// `EXAMPLE:cluster`. This page runs that one first, and puts its id in the name's place.

const EARLIER_JOB = /"EXAMPLE:(\w+)"/g;

const spec = await (await fetch("openapi.json")).json();
const contentOf = (route) => route.post?.requestBody?.content["application/json"];
const jobExamples = contentOf(spec.paths["/v1/jobs"]).examples;

for (const content of Object.values(spec.paths).map(contentOf)) {
  if (content?.["x-later-examples"]) content.examples = { ...content.examples, ...content["x-later-examples"] };
}

/** The id of the example's job. If that is refused, nothing is filled in, and the request meets its own refusal. */
async function runExample(name, { Authorization }) {
  const headers = { "X-Requested-With": "fetch", Prefer: "wait=300", ...(Authorization && { Authorization }) };
  const response = await fetch("v1/jobs", { method: "POST", headers, body: JSON.stringify(jobExamples[name].value) });
  return response.ok ? (await response.json()).id : null;
}

async function requestInterceptor(request) {
  request.headers["X-Requested-With"] = "fetch";
  const named = typeof request.body === "string" ? [...request.body.matchAll(EARLIER_JOB)] : [];
  for (const [placeholder, name] of named) {
    const id = Object.hasOwn(jobExamples, name) && (await runExample(name, request.headers));
    if (id) request.body = request.body.replace(placeholder, JSON.stringify(id));
  }
  return request;
}

window.SwaggerUIBundle({
  spec: { ...spec, servers: [{ url: new URL(".", location.href).href.replace(/\/$/, "") }] },
  dom_id: "#reference",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  requestInterceptor,
});
