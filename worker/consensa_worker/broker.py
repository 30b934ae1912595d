"""Redis, as the broker: its address, its queues, and how long they are."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from consensa.errors import Unavailable
from consensa_store.settings import Settings

QUICK, LONG, CHORES = "consensa.quick", "consensa.long", "consensa.chores"

_VERIFIED = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}


def address(settings: Settings) -> str:
    """The broker's URL. Left to itself, kombu would accept any certificate."""
    url = settings.broker_url or ""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    given = dict(parse_qsl(parts.query))
    options = given if given.get("ssl_cert_reqs", "").lower() in ("none", "cert_none") else _VERIFIED | given
    return parts._replace(query=urlencode(options)).geturl()


def queue_lengths(settings: Settings) -> dict[str, int]:
    """The wake-up messages that wait in each queue. Raises `Unavailable` if the broker does not answer."""
    import kombu
    import redis

    timeouts = {"socket_timeout": 2, "socket_connect_timeout": 2}
    with kombu.Connection(address(settings), transport_options=timeouts) as connection:
        try:
            channel = connection.ensure_connection(max_retries=0).default_channel
            return {queue: channel.queue_declare(queue).message_count for queue in (QUICK, LONG, CHORES)}
        except (kombu.exceptions.OperationalError, redis.RedisError) as error:
            cause = "'s certificate is not trusted" if "CERTIFICATE_VERIFY_FAILED" in str(error) else " did not answer"
            detail = f"The broker{cause}. Jobs are still accepted, and start once it can be reached."
            raise Unavailable("broker_unavailable", detail) from error
