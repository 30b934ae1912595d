// Making files of tables and figures, and handing them to the browser.

const DPI = 300;
const LONGEST_CANVAS = 16000;
const FORMULA = new RegExp(settings.formula, "g");

function save(name, blob) {
  const link = create("a", "", {
    href: URL.createObjectURL(blob),
    download: settings.stem ? `${settings.stem}_${name}` : name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** Text that a spreadsheet would run as a formula gets a leading apostrophe, as in the job's own files. */
function csvField(value) {
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return String(value);
  const inert = value.replace(FORMULA, "'");
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Excel reads UTF-8 only after a byte-order mark; ASCII needs none. */
function csvBlob(rows) {
  const text = rows.map((row) => `${row.map(csvField).join(",")}\r\n`).join("");
  const mark = /[\u0080-\uffff]/.test(text) ? "\ufeff" : "";
  return new Blob([mark, text], { type: "text/csv" });
}

function svgAddress(svg) {
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
}

/** The text of an SVG, from its address in either encoding. */
function svgText(address) {
  const comma = address.indexOf(",");
  const body = address.slice(comma + 1);
  if (!address.slice(0, comma).endsWith("base64")) return decodeURIComponent(body);
  return new TextDecoder().decode(Uint8Array.from(atob(body), (letter) => letter.charCodeAt(0)));
}

/** At 300 dpi, unless that is more than a browser can paint. */
async function pngBlob(svg) {
  const image = create("img", "", { src: svgAddress(svg) });
  await image.decode();
  const scale = Math.min(DPI / 96, LONGEST_CANVAS / Math.max(image.naturalWidth, image.naturalHeight));
  const canvas = create("canvas", "", {
    width: Math.round(scale * image.naturalWidth),
    height: Math.round(scale * image.naturalHeight),
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  const png = await new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
  // A canvas states no resolution. This is PNG's pHYs chunk for 11,811 pixels a metre, which follows the header.
  const resolution = [0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 46, 35, 0, 0, 46, 35, 1, 120, 165, 63, 118];
  const headerEnd = 33;
  return new Blob([png.slice(0, headerEnd), Uint8Array.from(resolution), png.slice(headerEnd)], { type: "image/png" });
}

async function saveFigure(name, svg, form) {
  save(`${name}.${form}`, form === "svg" ? new Blob([svg], { type: "image/svg+xml" }) : await pngBlob(svg));
}
