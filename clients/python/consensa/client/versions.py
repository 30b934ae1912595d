"""The client's methods for what is saved under a name, in versions: models and recipes."""

from collections.abc import Iterator
from typing import Any

from consensa.client.connection import Connection
from consensa.client.routes import AnyJob, escaped, id_of, reference_of
from consensa.models import ModelRequest, ModelVersion, SavedModel
from consensa.paging import Page
from consensa.recipes import Recipe, RecipeRequest


class VersionMethods(Connection):
    def save_model(
        self, name: str, job: AnyJob, k: int | None = None, *, key: str | None = None, **labels: Any
    ) -> SavedModel:
        """Save a finished clustering as the next version of a name, for `Assign`.

        Parameters
        ----------
        name
            Up to 64 letters, digits and `_.-`.
        job
            The job, its result or its id.
        k
            Take its clusters at this k, one that it tried; by default its own.
        key
            The idempotency key.
        **labels
            `description`, `external_id` and `tags`.

        Returns
        -------
        SavedModel
            Its clusters have the last version's numbers, and `moved` lists the samples that changed theirs.

        Examples
        --------
        >>> from consensa import Assign, Client, Cluster
        >>> client = Client()
        >>> wine = client.sample("wine")
        >>> saved = client.save_model("cultivars", client.run(Cluster(dataset=wine, k=3)))
        >>> client.run(Assign(dataset=wine, model="cultivars")).model_version == saved.version
        True
        """
        request = ModelRequest(name=name, job=id_of(job), k=k, **labels)
        return self._ask(SavedModel, "POST", "/v1/models", key=key, json=request.model_dump(exclude_defaults=True))

    def model(self, name: ModelVersion | str) -> SavedModel:
        """The saved model `NAME@VERSION` or, for `NAME`, its newest version."""
        return self._ask(SavedModel, "GET", f"/v1/models/{escaped(reference_of(name))}")

    def models(self, **filters: Any) -> Iterator[ModelVersion]:
        """Every version, newest first. The filters are `name`, `external_id` and `tag`."""
        return self._every(Page[ModelVersion], "/v1/models", filters)

    def delete_model(self, name: ModelVersion | str) -> None:
        """Delete the version `NAME@VERSION`."""
        self._transport.request("DELETE", f"/v1/models/{escaped(reference_of(name))}")

    def save_recipe(self, name: str, *, key: str | None = None, **fields: Any) -> Recipe:
        """Save reading options and parameters as the next version of a name.

        Parameters
        ----------
        name
            Up to 64 letters, digits and `_.-`.
        key
            The idempotency key.
        **fields
            `kind`, `parameters` and `reading`, or the finished `job` to take them from; `description`, `external_id`
            and `tags`.

        Returns
        -------
        Recipe
            Give it, or its name, as `recipe` to `upload`, `submit`, `run` and the batches.

        Examples
        --------
        >>> from consensa import Client
        >>> client = Client()
        >>> recipe = client.save_recipe("three", kind="cluster", parameters={"k": 3})
        >>> client.run({"dataset": client.sample("wine").id}, recipe="three").k
        3
        """
        request = RecipeRequest(name=name, **fields).model_dump(mode="json", exclude_defaults=True)
        return self._ask(Recipe, "POST", "/v1/recipes", key=key, json=request)

    def recipe(self, name: Recipe | str) -> Recipe:
        """The recipe `NAME@VERSION` or, for `NAME`, its newest version."""
        return self._ask(Recipe, "GET", f"/v1/recipes/{escaped(reference_of(name))}")

    def recipes(self, **filters: Any) -> Iterator[Recipe]:
        """Every version, newest first. The filters are `name`, `external_id` and `tag`."""
        return self._every(Page[Recipe], "/v1/recipes", filters)

    def delete_recipe(self, name: Recipe | str) -> None:
        """Delete the version `NAME@VERSION`."""
        self._transport.request("DELETE", f"/v1/recipes/{escaped(reference_of(name))}")
