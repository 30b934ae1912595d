// A form made from a JSON Schema of parameters.

import { fill, h, newId } from "../core/dom.js";
import { capitalised, humanised, withCode } from "../core/words.js";
import { problemBox } from "../parts/problems.js";
import { plainControl } from "./controls.js";
import { inputsControl } from "./inputs.js";
import { shapeOf } from "./schema.js";

// Where a name would tell a reader too little.
const LABELS = {
  k: "Number of clusters (k)",
  dataset: "Data",
  preprocess: "Preparing the data",
  within: "Within the job",
  where: "Only samples where",
  fdr: "FDR",
  pca: "PCA",
  rcsi: "RCSI",
};
const FOR_MOLECULES = /^For (molecules|structures)|Morgan fingerprint/;

/**
 * Gives the `element`, `read()` for the values that are not at their defaults, and `showProblem(problem)`, which is
 * false if the problem names no field. Parameters that fail `isCommon` are folded away, unless they have a value.
 */
export function parameterForm(schema, values, { isCommon, columns = [] }) {
  const fields = new Map();

  function field(path, about, value) {
    const name = path.at(-1);
    const title = LABELS[name] ?? humanised(name);
    const shape = shapeOf(about, schema.$defs);
    const slot = h("div", { id: newId() });
    const help = h(
      "p",
      { class: "small", id: newId() },
      withCode(capitalised((about.description ?? "").replace(/^The ids? of /, ""))),
    );
    const isInput = about["x-dataset-types"] || about["x-job-kinds"];
    if (shape.properties && !isInput) {
      const members = group(path, shape.properties, value ?? {});
      const element = h("details", { open: value !== undefined }, h("summary", {}, title), help, slot, members.element);
      fields.set(path.join("."), { control: element, slot });
      return {
        element,
        isGroup: true,
        read: () => (Object.keys(members.read()).length > 0 ? members.read() : undefined),
      };
    }
    const suggested = /column/.test(`${name} ${about.description}`) ? columns : [];
    const control = isInput
      ? inputsControl(about, shape, value)
      : plainControl(shape, value, about.default ?? undefined, suggested);
    const isOne = control.element.role !== "group";
    control.element.id = newId();
    const label = h(isOne ? "label" : "span", { class: "label", id: newId(), for: isOne && control.element.id }, title);
    control.element.setAttribute("aria-labelledby", label.id);
    control.element.setAttribute("aria-describedby", `${slot.id} ${help.id}`);
    fields.set(path.join("."), { control: control.element, slot });
    const element = h(
      "div",
      { class: isOne ? "field" : "field broad" },
      label,
      control.element,
      control.beside,
      slot,
      help,
    );
    return { element, read: control.read };
  }

  function group(path, properties, given) {
    const names = Object.keys(properties).filter((name) => !("const" in properties[name]));
    const members = names.map((name) => ({
      name,
      ...field([...path, name], properties[name], given[name] ?? undefined),
    }));
    for (const { name, element } of members) element.dataset.parameter = [...path, name].join(".");
    const read = () =>
      Object.fromEntries(
        members.map((member) => [member.name, member.read()]).filter(([, value]) => value !== undefined),
      );
    return { members, read, element: fieldGrid(members) };
  }

  function showProblem(problem) {
    for (const { control, slot } of fields.values()) {
      fill(slot);
      control.ariaInvalid = null;
    }
    const named = [...(problem?.detail ?? "").matchAll(/`([\w.]+)[`=]/g)]
      .map(([, name]) => fieldNamed(name))
      .filter(Boolean);
    if (named.length === 0) return false;
    const [{ control, slot }] = named;
    fill(slot, problemBox(problem));
    for (const details of slot.closest("form").querySelectorAll("details")) details.open ||= details.contains(slot);
    const target = control.matches("input, select, textarea")
      ? control
      : [...control.querySelectorAll("summary, button, input")].find((inner) => inner.offsetParent);
    if (target === control) control.ariaInvalid = "true";
    target?.focus();
    slot.scrollIntoView({ block: "center" });
    return true;
  }

  /** A message may name a group's parameter without its group. */
  function fieldNamed(name) {
    return fields.get(name) ?? fields.get([...fields.keys()].find((path) => path.endsWith(`.${name}`)));
  }

  const { members, read } = group([], schema.properties, values);
  const isOpen = ({ name }) => isCommon(name) || values[name] !== undefined;
  const groups = members.filter((member) => member.isGroup).map((member) => member.element);
  const common = members.filter((member) => !member.isGroup && isOpen(member));
  const rare = members.filter((member) => !member.isGroup && !isOpen(member));
  const chemical = rare.filter(({ name }) => FOR_MOLECULES.test(schema.properties[name].description));
  const general = rare.filter((member) => !chemical.includes(member));
  const folds = h("div", {}, groups, fold("More options", general), fold("For molecules", chemical));
  return { element: h("div", { class: "stack" }, fieldGrid(common), folds), read, showProblem };
}

function fold(title, members) {
  return members.length > 0 && h("details", {}, h("summary", {}, title), fieldGrid(members));
}

function fieldGrid(members) {
  return h(
    "div",
    { class: "fields" },
    members.map((member) => member.element),
  );
}
