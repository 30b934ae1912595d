"""Writes docs/reference/kinds.md from the kinds' specs: `python -m tests.support.reference`."""

import json

from consensa.kinds import KINDS
from consensa.preprocess import Preprocess
from testbed.data import ROOT

PAGE = ROOT / "docs" / "reference" / "kinds.md"
INTRODUCTION = """# Job kinds

This page is generated from the specs by `python -m tests.support.reference`. Each parameter is a field of the job's
JSON, an argument of the kind's Python class and a flag of `consensa run KIND`. Every kind also takes `seed` (0).
Every result has `summary`, `warnings`, `files` and `provenance`; `/docs` on a server shows its other fields.
"""


def accepted(field):
    """The values that a JSON schema accepts, in a few words."""
    if "$ref" in field:
        return "an object"
    if "anyOf" in field:
        return " or ".join(dict.fromkeys(accepted(o) for o in field["anyOf"] if o.get("type") != "null"))
    if "enum" in field or "const" in field:
        return ", ".join(f"`{value}`" for value in field.get("enum") or [field["const"]])
    if field.get("type") == "array":
        return f"a list ({accepted(field.get('items', {}))})"
    signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
    bounds = ", ".join(f"{sign} {field[name]:,}" for name, sign in signs.items() if name in field)
    return f"{field.get('type', 'any').replace('string', 'text')} {bounds}".strip()


def rows(schema, definitions, prefix=""):
    for name, field in schema["properties"].items():
        nested = next((o["$ref"].split("/")[-1] for o in [field, *field.get("anyOf", [])] if "$ref" in o), None)
        if name == "preprocess":
            changed = {key: value for key, value in field["default"].items() if value != getattr(Preprocess(), key)}
            yield f"| `preprocess` | [an object](#preprocess) | {f'`{json.dumps(changed)}`' if changed else ''} | |"
        elif nested:
            yield from rows(definitions[nested], definitions, f"{prefix}{name}.")
        elif name not in ("kind", "seed"):
            default = "" if field.get("default") is None else f"`{json.dumps(field['default'])}`".replace('"', "")
            default = "required" if name in schema.get("required", []) else default
            yield f"| `{prefix}{name}` | {accepted(field)} | {default} | {field.get('description', '')} |"


def section(title, model):
    schema = model.model_json_schema()
    head = [
        f"## {title}",
        "",
        schema["description"],
        "",
        "| parameter | values | default | meaning |",
        "|---|---|---|---|",
    ]
    return "\n".join([*head, *rows(schema, schema.get("$defs", {})), ""])


def text():
    return "\n".join([INTRODUCTION, *(section(*entry) for entry in KINDS.items()), section("preprocess", Preprocess)])


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
