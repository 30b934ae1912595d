// Links to the job's files. They lie under files/ on a server, and beside the report in a folder of results.

function linkFiles() {
  const onServer = location.pathname.endsWith("/report");
  for (const name of document.querySelectorAll("[data-file]")) {
    if (onServer || !("onRequest" in name.dataset)) {
      const href = `${onServer ? "files" : "."}/${encodeURIComponent(name.textContent)}`;
      name.replaceChildren(create("a", name.textContent, { href }));
    }
  }
}
