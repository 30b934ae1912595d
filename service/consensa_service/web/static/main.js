// Starts the application: which page each address has, and who is signed in.

import { startRouter } from "./core/router.js";
import { loadSession, session } from "./core/session.js";
import { batchPage } from "./pages/batch.js";
import { datasetPage, filePage } from "./pages/dataset.js";
import { homePage } from "./pages/home.js";
import { jobPage } from "./pages/job.js";
import { kindsPage } from "./pages/kinds.js";
import { batchesPage, datasetsPage, jobsPage, modelsPage } from "./pages/lists.js";
import { newJobPage } from "./pages/new_job.js";
import { openPage } from "./pages/open.js";
import { signInPage } from "./pages/sign_in.js";

const PAGES = {
  "/": homePage,
  "/files/:id": filePage,
  "/datasets": datasetsPage,
  "/datasets/:id": datasetPage,
  "/new": kindsPage,
  "/new/:id": newJobPage,
  "/jobs": jobsPage,
  "/jobs/:id": jobPage,
  "/batches": batchesPage,
  "/batches/:id": batchPage,
  "/models": modelsPage,
  "/open": openPage,
};

async function pageFor(pattern) {
  if (!session) await loadSession();
  return session ? PAGES[pattern] : signInPage;
}

// A file that is dropped beside its mark would otherwise replace the page.
for (const type of ["dragover", "drop"]) window.addEventListener(type, (event) => event.preventDefault());

startRouter(pageFor);
