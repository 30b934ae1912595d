"""The HTTP client. Its methods are in a module for each resource."""

from consensa.client.batches import BatchMethods, Ended
from consensa.client.callbacks import CallbackMethods
from consensa.client.datasets import DatasetMethods
from consensa.client.jobs import JobMethods
from consensa.client.routes import Stored, resource_path
from consensa.client.versions import VersionMethods
from consensa.sessions import Session

__all__ = ["Client", "Ended"]


class Client(DatasetMethods, BatchMethods, JobMethods, VersionMethods, CallbackMethods):
    """A connection to one server.

    A method that creates something takes an idempotency `key`, with which a later process can repeat the call safely.
    Every list also takes the filters `created_after` and `created_before`, and all but `callbacks` search by `q`.

    Parameters
    ----------
    url
        By default `CONSENSA_URL`, or else http://127.0.0.1:8000.
    api_key
        By default `CONSENSA_API_KEY`.
    retry_for
        The seconds for which a request is repeated while the server cannot be reached.

    Examples
    --------
    >>> from consensa import Client, Cluster
    >>> client = Client()
    >>> result = client.run(Cluster(dataset=client.sample("wine"), k=3))
    >>> result.table("assignments").shape[0]
    178
    """

    def session(self) -> Session:
        """The project that this client's key opens, and the key's scope."""
        return self._ask(Session, "GET", "/v1/session")

    def delete(self, thing: Stored, cascade: bool = False) -> None:
        """Delete a kept file, a dataset, a job or a batch.

        Parameters
        ----------
        thing
            It, or its id.
        cascade
            Also delete the jobs that use it.

        Raises
        ------
        Conflict
            If it is in use, without `cascade`.
        """
        self._transport.request("DELETE", resource_path(thing), params={"cascade": cascade})
