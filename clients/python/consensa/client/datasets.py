"""The client's methods for datasets, kept files and built-in data."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from consensa import frames
from consensa.client.connection import Connection
from consensa.client.routes import escaped, reference_of, resource_path
from consensa.datasets import Dataset, LabelledDataset, Sample, Upload
from consensa.errors import InvalidInput
from consensa.kept_files import KeptFile
from consensa.paging import Page
from consensa.previews import Preview
from consensa.recipes import Recipe
from consensa.schemas.descriptors import DescriptorSet
from consensa.tagging import Labels


class DatasetMethods(Connection):
    def upload(
        self, data: Any, *, key: str | None = None, recipe: Recipe | str | None = None, **options: Any
    ) -> LabelledDataset:
        """Store data as a dataset.

        Parameters
        ----------
        data : path, pandas or polars DataFrame, array, sparse matrix, AnnData or KeptFile
            A file is streamed, whatever its size. A folder, such as 10x's, is sent as one archive. A kept file is read
            where it is, and not sent again.
        key
            The idempotency key.
        recipe
            A saved recipe, whose reading options apply.
        **options
            `external_id`, `tags`, and the fields of `Upload`, such as `items` and `id_column`.

        Returns
        -------
        LabelledDataset
            What the server understood. It stands for the data in a spec.

        Examples
        --------
        >>> from consensa import Client
        >>> dataset = Client().upload([[0.5, 1.5], [2.5, 0.1], [3.5, 2.2]])
        >>> dataset.n_items, dataset.n_features
        (3, 2)
        """
        if isinstance(data, str) and not data:  # As a path it would be the working folder, with all that is in it.
            raise InvalidInput("invalid_parameter", "The path to upload is empty.")
        labels = Labels(**{name: options.pop(name) for name in Labels.model_fields if name in options})
        labels_and_recipe = labels.model_dump(exclude_none=True) | ({"recipe": reference_of(recipe)} if recipe else {})
        if isinstance(data, KeptFile):
            asked = Upload(**options).model_dump(exclude_none=True) | labels_and_recipe
            return self._ask(LabelledDataset, "POST", f"/v1/files/{escaped(data.id)}/datasets", key=key, json=asked)
        is_file = isinstance(data, str | os.PathLike) and not Path(data).is_dir()
        with _seekable(Path(data)) if is_file else tempfile.TemporaryFile() as file:
            options = {"filename": Path(data).name, **options} if is_file else frames.write_table(data, file, options)
            query = Upload(**options).model_dump(exclude_none=True) | labels_and_recipe
            body: dict[str, Any] = {"file": file}
            if "reading" in query:  # It can be longer than an address may be.
                body = {"data": {"reading": query.pop("reading")}, "files": {"file": ("upload", file)}}
            return self._ask(LabelledDataset, "POST", "/v1/datasets", key=key, params=query, **body)

    def keep_file(self, path: str | os.PathLike[str], *, key: str | None = None) -> KeptFile:
        """Store a file unread, so that `upload` can read it in several ways though it is sent once.

        Parameters
        ----------
        path
            The file. It is streamed, whatever its size.
        key
            The idempotency key.

        Returns
        -------
        KeptFile
            It goes with the last dataset that was read from it or, if none was, after a day.
        """
        with _seekable(Path(path)) as file:
            return self._ask(KeptFile, "POST", "/v1/files", key=key, params={"filename": Path(path).name}, file=file)

    def kept_file(self, id: str) -> KeptFile:
        """The kept file of this id, which a dataset has as `file`."""
        return self._ask(KeptFile, "GET", f"/v1/files/{escaped(id)}")

    def preview(self, thing: Dataset | KeptFile | str, **options: Any) -> Preview:
        """Fetch the first rows of a dataset or of a kept file.

        Parameters
        ----------
        thing
            It, or its id.
        **options
            For a file: those of `upload` that say how to cut it into cells, such as `sheet`.

        Returns
        -------
        Preview

        Examples
        --------
        >>> from consensa import Client
        >>> client = Client()
        >>> client.preview(client.sample("wine")).rows[0][:3]
        ['wine_001', '0', '14.23']
        """
        query = Upload(**options).model_dump(exclude_none=True)
        return self._ask(Preview, "GET", f"{resource_path(thing)}/preview", params=query)

    def dataset(self, id: str) -> LabelledDataset:
        """The dataset of this id."""
        return self._ask(LabelledDataset, "GET", f"/v1/datasets/{escaped(id)}")

    def datasets(self, **filters: Any) -> Iterator[LabelledDataset]:
        """Newest first. The filters are `external_id`, `tag` and `type`."""
        return self._every(Page[LabelledDataset], "/v1/datasets", filters)

    def samples(self) -> list[Sample]:
        """The built-in datasets."""
        return self._list(Sample, "/v1/samples")

    def sample(self, name: str) -> LabelledDataset:
        """Copy a built-in dataset, such as `wine`, into the project."""
        return self._ask(LabelledDataset, "POST", f"/v1/samples/{escaped(name)}")

    def descriptor_sets(self) -> list[DescriptorSet]:
        """The built-in sets of amino-acid descriptors."""
        return self._list(DescriptorSet, "/v1/descriptor-sets")


@contextmanager
def _seekable(path: Path) -> Iterator[BinaryIO]:
    """A request may have to be sent again, so what comes through a pipe is copied first."""
    with path.open("rb") as file:
        if file.seekable():
            yield file
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy
