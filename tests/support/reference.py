"""Writes docs/reference/kinds.md from the kinds' specs: `python -m tests.support.reference`."""

import json
from collections import defaultdict

from consensa.kinds import KINDS
from consensa.preprocess import Preprocess
from testbed.data import ROOT

PAGE = ROOT / "docs" / "reference" / "kinds.md"
INTRODUCTION = """# Job kinds

This page is generated from the specs by `python -m tests.support.reference`. Each parameter is a field of the job's
JSON, an argument of the kind's Python class and a flag of `consensa run KIND`. A default stands after `=`, and every
kind also takes `seed=0`. Every result has `summary`, `warnings`, `files` and `provenance`; `/docs` on a server shows
its other fields.
"""
CHOICES = {
    "metric": ("ensemble", "metric"),
    "linkage": ("cluster", "linkage"),
    "fingerprint": ("cluster", "fingerprint"),
    "descriptor set": ("contact_model", "descriptors"),
}
"""The long lists that several parameters choose from, each with a kind and a parameter that has just that list."""


def options_of(field):
    return [option for option in field.get("anyOf", [field]) if option.get("type") != "null"]


def named_choices():
    fields = {name: KINDS[kind].model_json_schema()["properties"][key] for name, (kind, key) in CHOICES.items()}
    return {name: options_of(field)[0]["enum"] for name, field in fields.items()}


def listed(names):
    return ", ".join(f"`{name}`" for name in names)


def bounds(field):
    if "minimum" in field and "maximum" in field:
        return f"{field['minimum']:,}–{field['maximum']:,}"
    signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
    return ", ".join(f"{sign}{field[name]:,}" for name, sign in signs.items() if name in field)


def accepted(field, choices):
    """The values that a JSON schema accepts, in a few words."""
    if "anyOf" in field:
        first, *others = dict.fromkeys(accepted(option, choices) for option in options_of(field))
        return " or ".join([first, *("several" if other == f"list ({first})" else other for other in others)])
    if "$ref" in field:
        return "object"
    if "enum" in field or "const" in field:
        values = field.get("enum") or [field["const"]]
        for name, usual in choices.items():
            if set(usual) <= set(values):
                further = [f"`{value}`" for value in values if value not in usual]
                return ", ".join([f"[{name}](#choices)", *further])
        return listed(values)
    if field.get("type") == "array":
        return f"list ({accepted(field.get('items', {}), choices)})"
    return f"{field.get('type', 'any').replace('string', 'text')} {bounds(field)}".strip()


def with_default(name, field, choices):
    default = field.get("default")
    if name == "preprocess":
        default = {key: value for key, value in default.items() if value != getattr(Preprocess(), key)}
    if default in (None, "", [], {}) or default in choices.values():
        return f"`{name}`"
    return f"`{name}={json.dumps(default, separators=(',', ':'))}`".replace('"', "")


def rows_of(model, choices):
    """Each parameter's row of the table, by its name."""
    schema, rows = model.model_json_schema(), {}
    for name, field in schema["properties"].items():
        label = f"`{name}`, required" if name in schema.get("required", []) else with_default(name, field, choices)
        if name == "preprocess":
            rows[name] = f"| {label} | object | [How a table is prepared](#preprocess). |"
        elif name not in ("kind", "seed"):
            rows[name] = f"| {label} | {accepted(field, choices)} | {field.get('description', '')} |"
    return rows


def table(rows):
    return "\n".join(["| parameter | values | meaning |", "|---|---|---|", *rows])


def section(heading, *paragraphs):
    return "\n\n".join([heading, *filter(None, paragraphs)]) + "\n"


def text():
    """A row that several kinds have stands once, with the others that the same kinds share."""
    choices = named_choices()
    rows = {kind: rows_of(spec, choices) for kind, spec in KINDS.items()}
    kinds_by_row = defaultdict(list)
    for kind in KINDS:
        for row in rows[kind].values():
            kinds_by_row[row].append(kind)
    shared_rows = defaultdict(list)
    for row, kinds in kinds_by_row.items():
        if len(kinds) > 1:
            shared_rows[tuple(kinds)].append(row)

    sections = [INTRODUCTION]
    for kind, spec in KINDS.items():
        shared = [name for name, row in rows[kind].items() if len(kinds_by_row[row]) > 1]
        particular = [row for name, row in rows[kind].items() if name not in shared]
        pointer = shared and f"[Shared](#shared-parameters): {listed(shared)}."
        sections.append(section(f"## {kind}", spec.model_json_schema()["description"], table(particular), pointer))
    sections.append(section("## Shared parameters"))
    sections += [section(f"### In {', '.join(kinds)}", table(group)) for kinds, group in sorted(shared_rows.items())]
    steps = table(rows_of(Preprocess, choices).values())
    sections.append(section("## preprocess", Preprocess.model_json_schema()["description"], steps))
    sections.append(section("## Choices", "\n".join(f"- A {name}: {listed(each)}." for name, each in choices.items())))
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
