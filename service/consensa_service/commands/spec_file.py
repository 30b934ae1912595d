"""`--spec`: a file of parameters, or a saved result, whose provenance repeats its job."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from consensa.errors import InvalidInput, NotFound
from consensa.kinds import stored_parameters
from consensa.results import InputRecord, Provenance

if TYPE_CHECKING:
    from consensa import Client


@dataclass(frozen=True)
class SpecFile:
    """A plain file has `fields` alone. In a result's, the datasets' ids are keys of `inputs`."""

    fields: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, InputRecord] = field(default_factory=dict)
    folder: Path = Path()

    def reading_of(self, parameter: str, word: str) -> dict[str, Any]:
        """The options with which that dataset was read or, for a new file, the one that the parameter had."""
        record = self.inputs.get(word)
        if record is None:
            given = self.fields.get(parameter)
            record = self.inputs.get(str(given[0] if isinstance(given, list) and given else given))
        return record.reading.options if record and record.reading else {}

    def locate(self, client: "Client", id: str, read_anew: bool) -> str:
        """A word for one of `inputs`: its id if it is still stored, or else its unchanged file, or its sample."""
        record = self.inputs[id]
        if not read_anew and _is_stored(client, id):
            return id
        name = Path(record.filename).name
        candidates = [folder / name for folder in (Path(), self.folder, self.folder.resolve().parent)]
        files = [path for path in candidates if path.is_file()]
        if files and record.reading is None and not read_anew:
            raise InvalidInput(
                "reading_unknown",
                f"The result does not say how {files[0]} was read. Name it in the command, with its reading flags.",
            )
        for path in files:
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() == record.sha256:
                    return str(path)
        if files:
            raise InvalidInput(
                "input_changed",
                f"{files[0]} has changed since the job ran on it. To run on it all the same, name it in the command.",
            )
        if name in [sample.name for sample in client.samples()]:
            return name
        raise NotFound(
            "file_not_found",
            f"The job read {name!r}, which is neither here nor beside the result. Name it in the command.",
        )


def read_spec_file(path: Path | None) -> SpecFile:
    """A folder stands for its `result.json`."""
    if path is None:
        return SpecFile()
    path = path / "result.json" if path.is_dir() else path
    try:
        fields = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise InvalidInput("invalid_parameter", f"{path} is not a JSON object: {error}.") from error
    if "provenance" not in fields:
        return SpecFile(fields)
    provenance = Provenance.model_validate(fields["provenance"])
    inputs = {record.id: record for record in provenance.inputs}
    return SpecFile(stored_parameters(provenance.parameters), inputs, path.parent)


def with_kind(words: list[str]) -> list[str]:
    """`run --spec FILE` needs no KIND if the file names one."""
    if words[:2] != ["run", "--spec"] or len(words) < 3:
        return words
    kind = read_spec_file(Path(words[2])).fields.get("kind")
    return ["run", kind, *words[1:]] if isinstance(kind, str) else words


def _is_stored(client: "Client", id: str) -> bool:
    try:
        client.dataset(id)
    except NotFound:
        return False
    return True
