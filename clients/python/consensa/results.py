"""What every result has, whether it was computed here or fetched from a server: its answer, tables and figures."""

import base64
import html
import os
import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from itertools import groupby
from pathlib import Path, PurePath
from typing import Any, BinaryIO, ClassVar, Protocol, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from consensa import frames
from consensa.datasets import Reading
from consensa.docstrings import keep_prose, with_fields
from consensa.errors import ConsensaError, NotFound, Unavailable
from consensa.wording import listing

REPORT = "report.html"
"""The one file that every job has and no result lists."""

_REPR_LENGTH = 300


class File(BaseModel):
    """A table or figure, at `/v1/jobs/{id}/files/{name}`."""

    name: str
    description: str
    on_request: bool = Field(False, description="Left out when all files are fetched: large, or a second form.")


class InputRecord(BaseModel):
    id: str
    filename: str
    sha256: str
    reading: Reading | None = Field(None, description="How the file was read, and with which options.")


class Provenance(BaseModel):
    """All that is needed to repeat and to cite a job."""

    job: str = ""
    inputs: list[InputRecord] = []
    parameters: dict[str, Any] = {}
    seed: int = 0
    versions: dict[str, str] = {}
    timings: dict[str, float] = Field({}, description="Seconds, by stage and in total.")
    citations: list[str] = []


class FileSource(Protocol):
    """Where one job's files come from: a server, or this process."""

    at_once: ClassVar[int]
    """How many files are worth asking for at a time."""

    def write(self, name: str, file: BinaryIO) -> None:
        """Write the file of this name, or the report."""


@dataclass(frozen=True)
class Figure:
    """One figure of a result. A notebook shows it.

    Attributes
    ----------
    name, caption : str
    svg, png : bytes
        The image, drawn on first use.
    """

    name: str
    caption: str
    _source: FileSource = field(repr=False)

    @cached_property
    def svg(self) -> bytes:
        return _content(self._source, f"{self.name}.svg")

    @cached_property
    def png(self) -> bytes:
        return _content(self._source, f"{self.name}.png")

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the figure as a file.

        Parameters
        ----------
        path
            Its ending, `.svg` or `.png`, chooses the format.

        Returns
        -------
        Path
        """
        target = Path(path)
        if target.suffix.lower() not in (".svg", ".png"):
            raise ValueError(f"A figure is saved as .svg or .png, not as {target.name!r}.")
        with whole_file(target) as file:
            file.write(self.svg if target.suffix.lower() == ".svg" else self.png)
        return target

    def _repr_png_(self) -> bytes:
        return self.png

    def _repr_html_(self) -> str:
        image = base64.b64encode(self.svg).decode()
        caption = html.escape(self.caption)
        return (
            f'<figure style="margin: 0"><img src="data:image/svg+xml;base64,{image}" alt="{caption}">'
            f"<figcaption>{caption}</figcaption></figure>"
        )


class Result(BaseModel):
    """What a job found. Each kind adds its own fields; undefined numbers are null."""

    model_config = ConfigDict(json_schema_extra=keep_prose)

    summary: list[str] = Field(description="A few plain sentences: what was analysed, then the answer.")
    warnings: list[str] = []
    files: list[File] = []
    provenance: Provenance = Provenance()

    _source: FileSource | None = PrivateAttr(None)

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        cls.__doc__ = with_fields(cls, "Attributes")

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return self._names_ending(".csv")

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes, with the main figure first."""
        return self._names_ending(".svg")

    def table(self, name: str | None = None) -> Any:
        """One of the result's tables, with its text exact.

        Parameters
        ----------
        name
            One of `tables`. By default the first, which for a clustering is `assignments`.

        Returns
        -------
        pandas.DataFrame
            Or, without pandas, a dict of columns.

        Examples
        --------
        >>> import consensa
        >>> result = consensa.run(consensa.Cluster(dataset="wine", k=3))
        >>> result.table("assignments").loc[0, "id"]
        'wine_001'
        """
        name = _chosen(name and name.removesuffix(".csv").removesuffix(".json"), self.tables, "table")
        return frames.read_table(self.file(f"{name}.json"))

    def figure(self, name: str | None = None) -> Figure:
        """One of the result's figures.

        Parameters
        ----------
        name
            One of `figures`. By default the main one.

        Returns
        -------
        Figure
            It has the image as `svg` and `png`, and can `save` it.

        Examples
        --------
        >>> import consensa
        >>> result = consensa.run(consensa.Cluster(dataset="wine", k=3))
        >>> result.figure("silhouettes").png[1:4]
        b'PNG'
        """
        name = _chosen(name and name.removesuffix(".svg").removesuffix(".png"), self.figures, "figure")
        caption = next(file.description for file in self.files if file.name == f"{name}.svg")
        return Figure(name, caption, self._file_source())

    def file(self, name: str) -> bytes:
        """The content of any file, such as a tree.

        Parameters
        ----------
        name
            `report.html`, or the name of one of `files`.

        Returns
        -------
        bytes
        """
        return _content(self._file_source(), name)

    def save(self, folder: str | os.PathLike[str], all_files: bool = False) -> Path:
        """Write what `consensa run` does: `result.json`, the tables, the figures and `report.html`.

        Parameters
        ----------
        folder
            It is made if need be. Files of the same names are replaced, each whole or not at all.
        all_files
            Also write the files that are listed as `on_request`.

        Returns
        -------
        Path
            The folder.

        Examples
        --------
        >>> import consensa
        >>> folder = consensa.run(consensa.Cluster(dataset="wine", k=3)).save("results")
        >>> (folder / "report.html").exists()
        True
        """
        source = self._file_source()
        with whole_file(Path(folder, "result.json")) as file:
            file.write(self.model_dump_json(indent=1).encode())
        _write_files(source, [listed.name for listed in self.files if all_files or not listed.on_request], Path(folder))
        return Path(folder)

    def _attached(self, source: FileSource) -> Self:
        """For the client and the library: this result, once it knows where its files are."""
        self._source = source
        return self

    def _file_source(self) -> FileSource:
        if self._source is None:
            raise Unavailable(
                "result_detached",
                "This copy of the result holds its fields but not its files. "
                "If a server ran the job, fetch it again with `Client.result`.",
            )
        return self._source

    def _names_ending(self, suffix: str) -> list[str]:
        return [file.name.removesuffix(suffix) for file in self.files if file.name.endswith(suffix)]

    def __eq__(self, other: object) -> bool:
        """By the fields alone, wherever the files come from."""
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        answer = " ".join(self.summary)
        if len(answer) > _REPR_LENGTH:
            answer = f"{answer[:_REPR_LENGTH].rpartition(' ')[0]} …"
        return f"<{type(self).__name__}: {answer}>"

    def __str__(self) -> str:
        return "\n".join([*self.summary, *(f"Warning: {warning}" for warning in self.warnings)])

    def _repr_html_(self) -> str:
        """What a notebook shows: the answer, the warnings, the main figure, and what else can be asked for."""
        parts = [f"<p>{'<br>'.join(map(html.escape, self.summary))}</p>"]
        parts += [f"<p><b>Warning:</b> {html.escape(warning)}</p>" for warning in self.warnings]
        with suppress(ConsensaError):  # The answer is worth showing even if its server is gone.
            parts.append(self.figure()._repr_html_())
        for method, names in (("table", self.tables), ("figure", self.figures)):
            if names:
                parts.append(f"<p><small><code>.{method}(name)</code>: {html.escape(', '.join(names))}</small></p>")
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


@contextmanager
def whole_file(target: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `target` only once it is complete."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _write_files(source: FileSource, names: list[str], folder: Path) -> None:
    """One thread fetches both forms of a figure, so that it is drawn once. The report then finds the figures made."""
    forms = [list(same) for _, same in groupby(names, lambda name: PurePath(name).stem)]
    figures_first = sorted(forms, key=lambda same: not same[0].endswith(".svg"))

    def write(same: list[str]) -> None:
        for name in same:
            with whole_file(folder / PurePath(name).name) as file:
                source.write(name, file)

    with ThreadPoolExecutor(source.at_once) as pool:
        each = pool.map if source.at_once > 1 else map
        list(each(write, [*figures_first, [REPORT]]))


def _content(source: FileSource, name: str) -> bytes:
    buffer = BytesIO()
    source.write(name, buffer)
    return buffer.getvalue()


def _chosen(name: str | None, names: list[str], noun: str) -> str:
    """The name that was asked for or, without one, the first."""
    if not names:
        raise NotFound("file_not_found", f"The result has no {noun}.")
    if name and name not in names:
        raise NotFound("file_not_found", f"The result has no {noun} {name!r}. It has {listing(names, 40)}.")
    return name or names[0]
