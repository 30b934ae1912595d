// A form made from a JSON Schema of parameters.

import { h } from "../core/dom.js";
import { plainControl } from "./controls.js";
import { field, labelOf } from "./field.js";
import { inputsControl } from "./inputs.js";
import { mappingControl } from "./mapping.js";
import { shapeOf } from "./schema.js";

// Rare parameters that belong together, by their names. All others are under the last.
const FOLDS = {
  "Only some samples or features": /^(within|where$|features$|feature_list)/,
  "Several tables (views)": /^view/,
  "For molecules": /^(fingerprint|assay|activity|hit$)/,
  "More options": /./,
};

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
      const member = memberOf(name, about, given[name] ?? undefined, prefix);
      if (!member.isGroup && !prefix.includes("*")) fieldsByPath.set(prefix + name, member);
      member.element.dataset.parameter = prefix + name;
      return { ...member, name };
    });
  }

  function memberOf(name, about, value, prefix) {
    const shape = shapeOf(about, schema.$defs);
    if (about["x-dataset-types"] || about["x-job-kinds"]) return field(name, about, inputsControl(about, shape, value));
    if (shape.properties) return group(name, shape.properties, value, prefix);
    if (shape.mapped) {
      const memberFor = (entry) => memberOf("value", shape.mapped, entry, `${prefix}${name}.*.`);
      return field(name, about, mappingControl(value, memberFor));
    }
    const suggested = /column/.test(`${name} ${about.description}`) ? columns : [];
    return field(name, about, plainControl(shape, value, about.default ?? undefined, suggested));
  }

  function group(name, properties, value, prefix) {
    const members = membersOf(properties, value ?? {}, `${prefix}${name}.`);
    const element = fold(labelOf(name), members);
    element.open = value !== undefined;
    const isUntouched = () => members.every((member) => member.read() === undefined);
    return { element, isGroup: true, read: () => (isUntouched() ? undefined : valuesOf(members)) };
  }

  /** A message may name a group's parameter without its group, or an entry of a mapping. */
  function fieldNamed(name) {
    return (
      fieldsByPath.get(name) ??
      fieldsByPath.get(name.split(".")[0]) ??
      [...fieldsByPath].find(([path]) => path.endsWith(`.${name}`))?.[1]
    );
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
  const foldOf = ({ name }) => Object.keys(FOLDS).find((title) => FOLDS[title].test(name));
  const rareFolds = Object.keys(FOLDS).map((title) =>
    fold(
      title,
      rare.filter((member) => foldOf(member) === title),
    ),
  );
  const folds = h("div", {}, groups, rareFolds);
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
