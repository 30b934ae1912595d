// Saving figures, and sheets of chemical structures.

const SVG = "http://www.w3.org/2000/svg";
const STRUCTURE = { width: 240, height: 160, line: 15, letters: 36 };

function offerToSave(element, svgOf) {
  for (const button of element.querySelectorAll("[data-save]")) {
    button.addEventListener("click", () => saveFigure(element.dataset.name, svgOf(element), button.dataset.save));
  }
}

function figureSvg(figure) {
  return svgText(figure.querySelector("img").getAttribute("src"));
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function svgElement(tag, attributes, text = "") {
  return Object.assign(withAttributes(document.createElementNS(SVG, tag), attributes), { textContent: text });
}

/** The structures in rows, each over its caption, as one SVG. */
function structuresSvg(structures) {
  const figures = [...structures.querySelectorAll("figure")];
  const lineOfText = new RegExp(`\\S.{0,${STRUCTURE.letters - 1}}(?=\\s|$)|\\S{${STRUCTURE.letters}}`, "gu");
  const captions = [...structures.querySelectorAll("figcaption")].map(
    (caption) => caption.textContent.replace(/\p{C}/gu, " ").match(lineOfText) ?? [],
  );
  const rowHeight = STRUCTURE.height + STRUCTURE.line * (1 + Math.max(...captions.map((lines) => lines.length)));
  const across = Math.min(figures.length, Math.max(4, Math.ceil(Math.sqrt(figures.length))));
  const [width, height] = [across * STRUCTURE.width, Math.ceil(figures.length / across) * rowHeight];
  const font = { "font-family": "Arial, Helvetica, sans-serif", "font-size": 11 };
  const sheet = svgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...font });
  sheet.append(svgElement("rect", { width, height, fill: "#ffffff" }));
  figures.forEach((figure, place) => {
    const [x, y] = [(place % across) * STRUCTURE.width, Math.floor(place / across) * rowHeight];
    const drawing = figure.querySelector("svg").cloneNode(true);
    sheet.append(withAttributes(drawing, { x, y, width: STRUCTURE.width, height: STRUCTURE.height }));
    captions[place].forEach((text, line) => {
      const where = { x: x + STRUCTURE.width / 2, y: y + STRUCTURE.height + STRUCTURE.line * (line + 0.5) };
      sheet.append(svgElement("text", { ...where, "text-anchor": "middle" }, text));
    });
  });
  return new XMLSerializer().serializeToString(sheet);
}
