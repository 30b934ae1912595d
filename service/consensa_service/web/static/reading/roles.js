// The role of each column: what it is called, and the upload's option that gives it.

const LIST_OPTIONS = { feature: "feature_columns", annotation: "annotation_columns", unused: "ignore_columns" };
const SINGLE_OPTIONS = {
  id: "id_column",
  structure: "smiles_column",
  sample: "sample_column",
  analyte: "analyte_column",
  value: "value_column",
  unit: "unit_column",
  qualifier: "qualifier_column",
  limit: "limit_column",
};

/** The options that say which column is what. All others say how the file is cut into cells. */
export const ROLE_OPTIONS = [
  ...Object.values(LIST_OPTIONS),
  ...Object.values(SINGLE_OPTIONS),
  "use_columns",
  "reading",
];

const LONG_TABLE = ["sample", "analyte", "value", "unit", "qualifier", "limit"];
const LABELS = {
  id: "Id",
  feature: "Feature",
  annotation: "Annotation",
  unused: "Ignored",
  structure: "Structure",
  sample: "Sample id",
  analyte: "Analyte",
  value: "Value",
  unit: "Unit",
  qualifier: "Qualifier",
  limit: "Limit",
  sequence: "Sequence",
  partition: "Clustering",
};
const LABELS_BY_COLUMNS = { ...LABELS, id: "Feature id", feature: "Sample" };

/** Whether the file has a row for each sample and analyte. */
export function isLongTable(dataset) {
  return dataset?.reading?.columns.some((group) => group.role === "sample");
}

export function roleLabel(role, samplesAreColumns) {
  return (samplesAreColumns ? LABELS_BY_COLUMNS : LABELS)[role] ?? "Automatic";
}

/** The roles to offer, as pairs of a heading and its roles. */
export function roleChoices(type, samplesAreColumns) {
  if (type === "molecules") return [["Molecules", ["id", "structure", "annotation", "unused"]]];
  if (type && type !== "table") return [["Roles", ["id", "annotation", "unused"]]];
  const wide = samplesAreColumns ? ["id", "feature", "unused"] : ["id", "feature", "annotation", "unused", "structure"];
  return [
    ["Roles", wide],
    ["In a long table", LONG_TABLE],
  ];
}

/** A function that gives a column's `{ role, reason }`: as it was read or, while it cannot be, as the user has asked. */
export function rolesOf({ dataset, problem, options }) {
  const roles = new Map();
  let otherwise = { role: "" };
  for (const group of dataset?.reading?.columns ?? []) {
    const entry = { role: group.role === "item" ? "feature" : group.role, reason: group.reason };
    if (group.names.length === 0) otherwise = entry;
    for (const name of group.names) roles.set(name, entry);
  }
  for (const [role, option] of problem ? Object.entries({ ...LIST_OPTIONS, ...SINGLE_OPTIONS }) : []) {
    for (const name of [options[option] ?? []].flat()) roles.set(name, { role });
  }
  return (name) => roles.get(name) ?? otherwise;
}

/** The options, with the column in this role and in no other. */
export function withRole(options, column, role) {
  const changed = { ...options };
  for (const option of Object.values(LIST_OPTIONS)) {
    changed[option] = (options[option] ?? []).filter((name) => name !== column);
    if (option === LIST_OPTIONS[role]) changed[option].push(column);
    if (changed[option].length === 0) delete changed[option];
  }
  for (const option of Object.values(SINGLE_OPTIONS)) {
    if (option === SINGLE_OPTIONS[role]) changed[option] = column;
    else if (options[option] === column) delete changed[option];
  }
  return changed;
}
