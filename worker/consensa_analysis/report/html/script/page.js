// What the other scripts share: the page's settings, and the k on show.

const settings = JSON.parse(document.getElementById("settings").textContent);
let shownK = settings.k;

/** The data that the page holds for a table or a scatter. */
function dataOf(element) {
  return JSON.parse(element.querySelector("script").textContent);
}

/** A new element. Its text is never read as markup. */
function create(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function whenKChanges(listener) {
  document.addEventListener("kchange", listener);
}

function showK(k) {
  shownK = k;
  for (const part of document.querySelectorAll("[data-k]")) {
    part.hidden = Number(part.dataset.k) !== k;
  }
  document.dispatchEvent(new Event("kchange"));
}

/** On a narrow screen the choice of k scrolls, so the answer is brought to its middle. */
function offerKs(choice) {
  choice.addEventListener("change", (event) => showK(Number(event.target.value)));
  choice.scrollLeft = choice.querySelector(":checked").parentElement.offsetLeft - choice.clientWidth / 2;
}
