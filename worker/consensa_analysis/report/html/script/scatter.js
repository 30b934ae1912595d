// Colouring a scatter anew, and naming the dot under the pointer. Each colouring comes with its axes and legend drawn.

const FIRST_CODE = "0".charCodeAt(0);
const POINTER_REACH = 8;

class Scatter {
  #data;

  constructor(figure) {
    this.figure = figure;
    this.image = figure.querySelector("img");
    this.choice = figure.querySelector("select");
    this.pointed = figure.querySelector(".pointed");
    this.hint = this.pointed.textContent;
    this.choice?.addEventListener("change", () => this.show());
    this.image.addEventListener("pointermove", (event) => this.nameDot(event));
    this.image.addEventListener("pointerdown", (event) => this.nameDot(event));
    whenKChanges(() => this.show());
  }

  get data() {
    return (this.#data ??= dataOf(this.figure));
  }

  get colouring() {
    return this.choice?.value ? this.data.annotations[this.choice.value] : this.data.byK[shownK];
  }

  show() {
    const { points, diameter, hole, slot, name } = this.data;
    const { frame, box, codes, hollow, layers, title } = this.colouring;
    const paths = new Map(layers.map(([code]) => [code, { dots: "", holes: "" }]));
    for (let item = 0; item < codes.length; item++) {
      const path = paths.get(codes.charCodeAt(item) - FIRST_CODE);
      const dot = `M${points[2 * item]} ${points[2 * item + 1]}h.01`;
      path.dots += dot;
      if (hollow?.[item] === "1") path.holes += dot;
    }
    const drawn = (path, colour, width) =>
      path && `<path d="${path}" stroke="${colour}" stroke-width="${width}" stroke-linecap="round"/>`;
    const marks = layers.map(([code, colour]) => {
      const { dots, holes } = paths.get(code);
      return drawn(dots, colour, diameter) + drawn(holes, "#ffffff", hole * diameter);
    });
    Object.assign(this.image, { src: svgAddress(frame.replace(slot, marks.join("\n"))), width: box[2], height: box[3] });
    const by = this.choice?.value ? `by_${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_").slice(0, 40)}` : `k${shownK}`;
    this.figure.dataset.name = `${name}_${by}`;
  }

  nameDot(event) {
    const { points, ids } = this.data;
    const { box, codes, keys, title } = this.colouring;
    const shown = this.image.getBoundingClientRect();
    const x = box[0] + (box[2] * (event.clientX - shown.left)) / shown.width;
    const y = box[1] + (box[3] * (event.clientY - shown.top)) / shown.height;
    let [nearest, least] = [null, POINTER_REACH];
    for (let item = 0; item < ids.length; item++) {
      const distance = Math.hypot(points[2 * item] - x, points[2 * item + 1] - y);
      if (distance < least) [nearest, least] = [item, distance];
    }
    if (nearest === null) {
      this.pointed.textContent = this.hint;
      return;
    }
    const label = new Map(keys).get(codes.charCodeAt(nearest) - FIRST_CODE);
    this.pointed.textContent = label === undefined ? ids[nearest] : `${ids[nearest]} (${title}: ${label})`;
  }
}
