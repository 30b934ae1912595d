// Searching, sorting and saving a table. Its data is read when the reader first uses it.

const inOrder = new Intl.Collator("en", { numeric: true }).compare;
const withDecimals = new Intl.NumberFormat("en", {
  minimumFractionDigits: 3,
  maximumFractionDigits: 3,
  roundingMode: "halfEven",
});
const withCommas = new Intl.NumberFormat("en");
const MORE_ROWS = 500;

/** As `cell_text`, which wrote the first rows. */
function cellText(value, decimals) {
  if (value === null) return "–";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number" || !decimals) return String(value);
  const size = Math.abs(value);
  if (size === 0 || (size >= 0.001 && size < 1e6)) return withDecimals.format(value);
  return value.toExponential(1).replace(/e([+-])(\d)$/, (_, sign, digit) => `e${sign}0${digit}`);
}

function unpacked({ levels, values, decimals }) {
  return { values: levels ? values.map((code) => levels[code]) : values, decimals };
}

/** Compares two rows by these values. Numbers go by size even where they are text, and gaps come last. */
function byValues(values, direction) {
  const allNumbers = values.every((value) => value === null || !Number.isNaN(Number(value)));
  const compare = allNumbers ? (a, b) => a - b : inOrder;
  return (row, other) => {
    const [a, b] = [values[row], values[other]];
    return a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b);
  };
}

class Table {
  #data;
  #sortedBy = null;
  #direction = 1;
  #extraRows = 0;

  constructor(element) {
    this.element = element;
    this.headings = [...element.querySelectorAll("th")];
    this.search = element.querySelector("input");
    this.choice = element.querySelector("select");
    this.more = element.querySelector(".more");
    this.headings.forEach((heading, column) => {
      heading.replaceChildren(create("button", heading.textContent, { type: "button", onclick: () => this.sort(column) }));
    });
    this.search?.addEventListener("input", () => this.showFromTop());
    this.choice?.addEventListener("change", () => this.showFromTop());
    this.more.addEventListener("click", () => this.showMore());
    element.querySelector("[data-save]").addEventListener("click", () => this.save());
    if (this.choice) this.offerChoices();
    if (!element.closest("[data-k]")) whenKChanges(() => this.followK());
  }

  get data() {
    return (this.#data ??= dataOf(this.element));
  }

  /** The columns at the k on show. */
  columns() {
    const columns = [...this.data.columns];
    for (const [place, column] of this.data.byK[shownK] ?? []) columns[place] = column;
    return columns.map(unpacked);
  }

  /** The rows that pass the search and the choice, in the chosen order. */
  rows(columns) {
    let rows = [...columns[0].values.keys()];
    if (this.choice?.value) {
      const { values } = columns[this.data.filterBy];
      rows = rows.filter((row) => String(values[row]) === this.choice.value);
    }
    for (const word of this.search?.value.toLowerCase().split(/\s+/).filter(Boolean) ?? []) {
      const holdsWord = (row, { values, decimals }) => cellText(values[row], decimals).toLowerCase().includes(word);
      rows = rows.filter((row) => columns.some((column) => holdsWord(row, column)));
    }
    // Rows come in the order of the answer's clusters, so at another k they are sorted by that k's.
    const sortedBy = this.#sortedBy ?? (shownK in this.data.byK ? this.data.filterBy : null);
    return sortedBy === null ? rows : rows.sort(byValues(columns[sortedBy].values, this.#direction));
  }

  show() {
    const columns = this.columns();
    const rows = this.rows(columns);
    const shown = rows.slice(0, this.data.step + this.#extraRows);
    this.element.querySelector("tbody").replaceChildren(...shown.map((row) => this.line(columns, row)));
    this.more.hidden = shown.length === rows.length;
    const narrowed = rows.length < columns[0].values.length;
    const total = narrowed ? rows.length : this.data.total;
    const count = `${withCommas.format(shown.length)} of ${withCommas.format(total)} ${narrowed ? "matching " : ""}rows.`;
    const isWhole = !narrowed && shown.length === total;
    this.element.querySelector(".count").textContent = isWhole ? "" : rows.length ? count : "No row matches.";
  }

  line(columns, row) {
    const line = create("tr");
    columns.forEach(({ values, decimals }, column) => {
      const cell = create("td", cellText(values[row], decimals), { className: this.headings[column].className });
      cell.classList.toggle("zero", values[row] === 0 && !decimals);
      line.append(cell);
    });
    if (this.data.mark) {
      const [column, value] = this.data.mark;
      const followsK = this.data.names[column] === "k" && shownK !== settings.k;
      line.classList.toggle("marked", columns[column].values[row] === (followsK ? shownK : value));
    }
    return line;
  }

  showFromTop() {
    this.#extraRows = 0;
    this.show();
    this.element.querySelector(".scroll").scrollTop = 0;
  }

  showMore() {
    this.#extraRows += MORE_ROWS;
    this.show();
    if (this.more.hidden) this.element.querySelector(".scroll").focus();
  }

  sort(column) {
    this.#direction = this.#sortedBy === column ? -this.#direction : 1;
    this.#sortedBy = column;
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[column].setAttribute("aria-sort", this.#direction > 0 ? "ascending" : "descending");
    this.showFromTop();
  }

  /** One for each value of the column to filter by. A choice that is still offered stays. */
  offerChoices() {
    const [chosen, name] = [this.choice.value, this.data.names[this.data.filterBy]];
    const values = [...new Set(this.columns()[this.data.filterBy].values)].map(String).sort(inOrder);
    const options = values.map((value) => create("option", `${name} ${value}`, { value, selected: value === chosen }));
    this.choice.replaceChildren(create("option", `every ${name}`, { value: "" }), ...options);
  }

  followK() {
    const { byK, mark, names } = this.data;
    if (!(shownK in byK) && names[mark?.[0]] !== "k") return;
    if (this.choice) this.offerChoices();
    this.show();
  }

  /** Every row that passes the search, shown or not. */
  save() {
    const columns = this.columns();
    const rows = this.rows(columns).map((row) => columns.map(({ values }) => values[row]));
    const name = shownK in this.data.byK ? `${this.data.name}_k${shownK}` : this.data.name;
    save(`${name}.csv`, csvBlob([this.data.names, ...rows]));
  }
}
