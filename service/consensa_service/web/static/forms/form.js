// A form made from a JSON Schema of parameters.

import { h } from "../core/dom.js";
import { field, labelOf } from "./field.js";
import { shapeOf } from "./schema.js";

const FOR_MOLECULES = /^For (molecules|structures)|Morgan fingerprint/;

/**
 * Gives the `element`, `read()` for the values that are not at their defaults, and `showProblem(problem)`, which is
 * false if the problem names no field. Parameters that fail `isCommon` are folded away, unless they have a value.
 * `columns` are the names to suggest for a parameter that names a column.
 */
export function parameterForm(schema, values, { isCommon, columns = [] }) {
  const fieldsByPath = new Map();

  /** A field for each parameter, or a folded group of them. */
  function membersOf(properties, given, prefix) {
    const changeable = Object.entries(properties).filter(([, about]) => !("const" in about));
    return changeable.map(([name, about]) => {
      const shape = shapeOf(about, schema.$defs);
      const value = given[name] ?? undefined;
      const member = shape.properties
        ? group(name, shape.properties, value, prefix)
        : field(name, about, shape, value, columns);
      if (!shape.properties) fieldsByPath.set(prefix + name, member);
      member.element.dataset.parameter = prefix + name;
      return { ...member, name, isGroup: Boolean(shape.properties) };
    });
  }

  function group(name, properties, value, prefix) {
    const members = membersOf(properties, value ?? {}, `${prefix}${name}.`);
    const element = fold(labelOf(name), members);
    element.open = value !== undefined;
    const isUntouched = () => members.every((member) => member.read() === undefined);
    return { element, read: () => (isUntouched() ? undefined : valuesOf(members)) };
  }

  /** A message may name a group's parameter without its group. */
  function fieldNamed(name) {
    return fieldsByPath.get(name) ?? [...fieldsByPath].find(([path]) => path.endsWith(`.${name}`))?.[1];
  }

  function showProblem(problem) {
    for (const each of fieldsByPath.values()) each.showProblem(null);
    const atFault = namesIn(problem).map(fieldNamed).find(Boolean);
    atFault?.showProblem(problem);
    return Boolean(atFault);
  }

  const members = membersOf(schema.properties, values, "");
  const groups = members.filter((member) => member.isGroup).map((member) => member.element);
  const fields = members.filter((member) => !member.isGroup);
  const common = fields.filter(({ name }) => isCommon(name) || values[name] !== undefined);
  const rare = fields.filter((member) => !common.includes(member));
  const chemical = rare.filter(({ name }) => FOR_MOLECULES.test(schema.properties[name].description));
  const general = rare.filter((member) => !chemical.includes(member));
  const folds = h("div", {}, groups, fold("More options", general), fold("For molecules", chemical));
  return {
    element: h("div", { class: "stack" }, fieldGrid(common), folds),
    read: () => valuesOf(members),
    showProblem,
  };
}

/** The parameters that a problem's message quotes, as in `k` or `items=rows`. */
export function namesIn(problem) {
  return [...(problem?.detail ?? "").matchAll(/`([\w.]+)[`=]/g)].map(([, name]) => name);
}

function valuesOf(members) {
  const entries = members.map((member) => [member.name, member.read()]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function fold(title, members) {
  return members.length > 0 && h("details", {}, h("summary", {}, title), fieldGrid(members));
}

function fieldGrid(members) {
  const elements = members.map((member) => member.element);
  return h("div", { class: "fields" }, elements);
}
