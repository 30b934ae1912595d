// Requests to the public API. Addresses are relative, so the application also works under a proxy's prefix.

/** An error as the API reports it. */
export class Problem extends Error {
  constructor({ status, code, detail }) {
    super(detail);
    Object.assign(this, { status, code, detail });
  }
}

// The server takes a cookie for a change only with this header, which no other site's page can add.
const OWN_PAGE = { "X-Requested-With": "fetch" };

export function get(path, options) {
  return request("GET", path, options);
}

export function post(path, body, options) {
  return request("POST", path, { body, ...options });
}

export function remove(path, options) {
  return request("DELETE", path, options);
}

/** The address of a route. `path` lists its steps, as in `["jobs", id, "report"]`. */
export function address(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const search = new URLSearchParams(pairs.filter(([, value]) => ![undefined, null, ""].includes(value)));
  return `v1/${path.map(encodeURIComponent).join("/")}${search.size ? `?${search}` : ""}`;
}

/** Send a file to be kept. `fetch` cannot tell how far an upload has come, so this is an XMLHttpRequest. */
export function sendFile(file, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const transfer = new XMLHttpRequest();
    transfer.open("POST", address(["files"], { filename: file.name }));
    for (const [name, value] of Object.entries(OWN_PAGE)) transfer.setRequestHeader(name, value);
    transfer.setRequestHeader("Content-Type", "application/octet-stream");
    transfer.responseType = "json";
    transfer.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    transfer.onload = () => {
      if (transfer.status === 201) resolve(transfer.response);
      else reject(problemOf(transfer.status, transfer.response));
    };
    transfer.onerror = () => reject(noAnswer("The file could not be sent. Is it a folder, or is the server down?"));
    transfer.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => transfer.abort());
    transfer.send(file);
  });
}

/** Ask for a job or a batch until it has ended, and give each answer to `show`. A restart of the server is sat out. */
export async function follow(path, signal, show) {
  for (;;) {
    try {
      const current = await get(path, { signal, headers: { Prefer: "wait=1" } });
      if (current.finished_at) return current;
      show(current);
    } catch (error) {
      if (![0, 502, 503, 504].includes(error.status)) throw error;
      show(null);
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

async function request(method, path, { query, body, headers, signal } = {}) {
  const type = body && { "Content-Type": "application/json" };
  const options = { method, signal, body: body && JSON.stringify(body), headers: { ...OWN_PAGE, ...type, ...headers } };
  const response = await fetch(address(path, query), options).catch((error) => {
    throw signal?.aborted ? error : noAnswer("The server does not answer. Is it still running?");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  throw problemOf(response.status, await response.json().catch(() => null));
}

function problemOf(status, answer) {
  if (answer?.code === "key_required") window.dispatchEvent(new Event("signedout"));
  return new Problem(answer?.code ? answer : { status, code: "unexpected", detail: `The server answered ${status}.` });
}

function noAnswer(detail) {
  return new Problem({ status: 0, code: "unreachable", detail });
}
