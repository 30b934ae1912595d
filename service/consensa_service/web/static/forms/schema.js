// What a parameter's JSON Schema allows, in the terms that a control needs.

/**
 * `single` and `listed` describe one value and a list's entry, as `{ types, choices }`, and are null where none is
 * allowed. `properties` are a group's. `mapped` is the schema of a mapping's values.
 */
export function shapeOf(schema, definitions = {}) {
  const forms = formsOf(schema, definitions);
  const lists = forms.filter((one) => one.type === "array");
  const objects = forms.filter((one) => one.type === "object");
  const scalars = forms.filter((one) => !lists.includes(one) && !objects.includes(one));
  return {
    single: valuesOf(scalars),
    listed: valuesOf(lists.flatMap((list) => formsOf(list.items ?? {}, definitions))),
    properties: objects.find((one) => one.properties)?.properties,
    mapped: objects.find((one) => !one.properties)?.additionalProperties,
  };
}

/** The sides of a union, with references followed and without null. */
function formsOf(schema, definitions) {
  if (schema.$ref) return formsOf(definitions[schema.$ref.split("/").pop()], definitions);
  if (schema.anyOf) return schema.anyOf.flatMap((side) => formsOf(side, definitions));
  return schema.type === "null" ? [] : [schema];
}

function valuesOf(forms) {
  if (forms.length === 0) return null;
  const choices = forms.map((one) => one.enum ?? ("const" in one ? [one.const] : null));
  const types = forms.map((one) => (one.type === "integer" ? "number" : one.type));
  return { types: new Set(types), choices: choices.includes(null) ? null : choices.flat() };
}
