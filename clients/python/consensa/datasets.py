"""How a file is uploaded, and what the service understood of it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from consensa.tagging import Labels

DatasetType = Literal[
    "table", "distances", "partitions", "annotations", "molecules", "sequences", "proteins", "gene_sets"
]
Orientation = Literal["rows", "columns"]
Role = Literal[
    "id", "item", "feature", "annotation", "unused",
    "sample", "analyte", "value", "unit", "qualifier", "limit",
    "structure", "sequence", "partition",
]  # fmt: skip


class RoleGroup(BaseModel):
    """Columns or rows of a file that have one role, for one reason."""

    model_config = ConfigDict(extra="forbid")

    role: Role
    names: list[str] = Field([], description="Empty for over 1,000 items or features. Of rows, the first 1,000.")
    count: int = 0
    reason: str = ""


class Reading(BaseModel):
    """How a file was read. An upload takes it back as `reading`, whole or in part, and obeys any change."""

    model_config = ConfigDict(extra="forbid")

    format: str = Field("", description="Such as delimited, excel or gct.")
    options: dict[str, Any] = Field({}, description="The upload's options, as given.")
    detected: dict[str, Any] = Field({}, description="The options that followed from the file, such as `export`.")
    columns: list[RoleGroup] = Field([], description="Every column. Of two groups that name one, the later holds.")
    rows: list[RoleGroup] = Field([], description="The rows that hold no item or feature.")

    def names(self, *roles: Role) -> list[str]:
        """The columns that have any of these roles."""
        return [name for group in self.columns if group.role in roles for name in group.names]


class Upload(BaseModel):
    """The query parameters of an upload. Each one left out follows from the file."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    filename: str | None = Field(None, max_length=255, description="The file's name; it hints at the format.")
    items: Orientation | None = Field(None, description="Whether the things to cluster are rows or columns.")
    type: DatasetType | None = Field(None, description="What the file holds.")
    id_column: str | None = Field(None, description="The column that holds the ids.")
    annotation_columns: list[str] | None = Field(
        None, description="Columns that describe the items and are not features."
    )
    encoding: str | None = Field(None, description="The text encoding, such as cp1252.")
    smiles_column: str | None = Field(None, description="The column that holds the structures.")
    feature_columns: list[str] | None = Field(
        None, description="Columns that hold measurements, whatever their names or values suggest."
    )
    use_columns: list[str] | None = Field(
        None, description="The only columns that hold measurements, by name or by a pattern such as `LFQ intensity *`."
    )
    ignore_columns: list[str] | None = Field(None, description="Columns to leave unread, by name or by pattern.")
    sheet: str | None = Field(None, description="The sheet of a workbook, by name or by number from 1.")
    header_line: int | None = Field(None, ge=0, description="The header's line, from 1; 0 if there is no header.")
    separator: Literal["comma", "semicolon", "tab", "bar", "space"] | None = Field(
        None, description="What separates the fields of a text file."
    )
    decimal: Literal["point", "comma"] | None = Field(None, description="The decimal mark.")
    missing_values: list[str] | None = Field(None, description="More markers of a missing value, such as -999.")
    matrix: Literal["distances", "similarities"] | None = Field(
        None, description="What a square matrix holds. A similarity s becomes the distance (diagonal − s)."
    )
    sample_column: str | None = Field(None, description="In a long table, the column that names the sample.")
    analyte_column: str | None = Field(None, description="In a long table, the column that names what was measured.")
    value_column: str | None = Field(None, description="In a long table, the column of results.")
    unit_column: str | None = Field(None, description="In a long table, the column of units.")
    qualifier_column: str | None = Field(None, description="In a long table, the column of signs such as < and ND.")
    limit_column: str | None = Field(None, description="In a long table, the column of detection limits.")
    censored: Literal["limit", "half_limit", "zero", "missing"] | None = Field(
        None, description="What stands in for a value such as <0.05 or ND. half_limit and zero take >100 as 100."
    )
    replicates: Literal["mean", "median", "first", "last"] | None = Field(
        None, description="How repeated measurements of one item are combined."
    )
    zeros: Literal["missing", "measured"] | None = Field(None, description="What a value of 0 is.")
    layer: str | None = Field(
        None, description="Of an AnnData: what to read in place of X. A layer's name, `raw`, or a key of obsm."
    )
    feature_types: list[str] | None = Field(
        None, description="Of single cells: the types to read, such as Antibody Capture. By default Gene Expression."
    )
    compensate: bool | None = Field(None, description="Of FCS: whether to apply the file's spillover matrix.")
    cofactor: float | None = Field(
        None, ge=0, le=1e9, description="Of FCS: take arcsinh(x / cofactor) of every channel; with 0, of none."
    )
    export: str | None = Field(None, description="The known export that the file is, or `none` for a plain table.")
    reading: str | None = Field(None, description="A dataset's `reading` as JSON, whole or in part, with any changes.")

    @field_validator("reading", mode="before")
    @classmethod
    def _as_json(cls, given: Any) -> str | None:
        """It is kept as text, since it travels as a query parameter. A `Reading` or a dict is taken too."""
        if given is None:
            return None
        reading = Reading.model_validate_json(given) if isinstance(given, str) else Reading.model_validate(given)
        Upload.model_validate(reading.detected | reading.options)
        if any(not group.names and group.role not in ("item", "feature") for group in reading.columns + reading.rows):
            raise ValueError("Each group of columns or rows needs its `names`")
        return reading.model_dump_json(exclude_defaults=True)


class Facts(BaseModel):
    """What a submission is checked against, so that a doomed job is refused before it is queued."""

    n_distinct: int | None = Field(None, description="Items that differ from one another.")
    n_missing: int = Field(0, description="Missing cells.")
    minimum: float | None = None
    maximum: float | None = None
    counts: dict[str, int] = Field({}, description="Counts that are particular to the dataset's type.")
    constant_items: list[str] = Field([], description="Items with one value throughout (the first 100).")
    zero_items: list[str] = Field([], description="Items that are 0 throughout (the first 100).")
    incomplete_items: list[str] = Field([], description="Items with a missing value (the first 100).")
    empty_items: list[str] = Field([], description="Items with no value at all (the first 100).")
    empty_features: list[str] = Field([], description="Features with no value at all (the first 100).")
    n_complete_features: int | None = Field(None, description="Features with no missing value.")
    constant_features: list[str] = Field([], description="Features with one value throughout (the first 100).")
    binary_features: list[str] = Field([], description="Features with exactly two values (the first five).")
    duplicate_items: list[tuple[str, str]] = Field(
        [], description="An item and a later copy, unless chance explains it (the first 100 pairs)."
    )
    outlying_items: list[str] = Field([], description="Items far from the rest (the first 100).")
    raw_counts: bool = Field(False, description="Whether the values look like counts that were not normalised.")


class LeftOut(BaseModel):
    """A record that could not be used."""

    id: str
    line: int | None = None
    reason: str


def lines_of(left_out: list[LeftOut]) -> list[int]:
    """The lines of those records that have one."""
    return [record.line for record in left_out if record.line]


class Contents(BaseModel):
    """What a reader found in a file."""

    type: DatasetType
    n_items: int
    n_features: int
    items: Orientation | None = Field(
        None,
        description="Where the items lie, if the upload or the format said so; otherwise rows were taken.",
    )
    summary: str | None = Field(None, description="What was understood, in a sentence.")
    id_column: str | None = Field(None, description="The column that gave the ids.")
    first_ids: list[str] = []
    first_features: list[str] = []
    annotations: list[str] = []
    facts: Facts = Facts()
    warnings: list[str] = []
    left_out: list[LeftOut] = []
    reading: Reading | None = Field(None, description="Null if a job made the dataset, or a release up to 0.2.0.")

    @property
    def is_sparse(self) -> bool:
        """Whether it is a table that is stored by its values other than 0. `facts.counts` has their number."""
        return "sparse_bytes" in self.facts.counts


class Dataset(Contents):
    """A stored, parsed file."""

    id: str
    filename: str
    sha256: str = Field(description="Of the bytes as uploaded.")
    created_at: datetime


class LabelledDataset(Labels, Dataset):
    """A stored, parsed file."""

    file: str | None = Field(None, description="The id of the kept file that it was read from, if there is one.")
    may_be_transposed: bool = Field(
        False, description="The table may be genes × samples, so a clustering is refused until it is read with `items`."
    )


class Sample(BaseModel):
    """A built-in dataset."""

    name: str
    description: str
