"""Several hosts on one machine: network namespaces on a bridge, with no way out. It needs root and iproute2."""

import secrets
import subprocess
from contextlib import ExitStack, contextmanager

from testbed.servers import Host

HUB_ADDRESS = "10.77.0.1"


def hosts_of(network, names):
    """The hosts of the network with this name."""
    return {name: Host(f"10.77.0.{number}", f"{network}-{name}") for number, name in enumerate(names, 2)}


@contextmanager
def network_of(names):
    """The name of a new network, which is also that of its hub's namespace. The machine's own is left as it is."""
    hub = f"consensa-{secrets.token_hex(3)}"
    with ExitStack() as stack:

        def add_namespace(name):
            _ip("netns", "add", name)
            stack.callback(_ip, "netns", "delete", name)
            _ip("-n", name, "link", "set", "lo", "up")

        add_namespace(hub)
        _ip("-n", hub, "link", "add", "hub", "up", "type", "bridge")
        _ip("-n", hub, "address", "add", f"{HUB_ADDRESS}/24", "dev", "hub")
        for name, host in hosts_of(hub, names).items():
            add_namespace(host.namespace)
            _ip("-n", hub, "link", "add", f"to-{name}", "type", "veth", "peer", "eth0", "netns", host.namespace)
            _ip("-n", hub, "link", "set", f"to-{name}", "master", "hub", "up")
            _ip("-n", host.namespace, "address", "add", f"{host.address}/24", "dev", "eth0")
            _ip("-n", host.namespace, "link", "set", "eth0", "up")
        yield hub


@contextmanager
def partition(side, other_side):
    """Packets between two lists of hosts vanish without a word: each sends them to a card that is not there."""
    pairs = [(a, b) for a in side for b in other_side] + [(b, a) for a in side for b in other_side]
    with ExitStack() as stack:
        for sender, receiver in pairs:
            neighbour = [receiver.address, "dev", "eth0", "lladdr", "02:00:00:00:00:01"]
            _ip("-n", sender.namespace, "neighbour", "replace", *neighbour, "nud", "permanent")
            stack.callback(_ip, "-n", sender.namespace, "neighbour", "delete", *neighbour)
        yield


def _ip(*words):
    subprocess.run(["ip", *words], check=True)
