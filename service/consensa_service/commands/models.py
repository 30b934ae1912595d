"""`consensa models`: save, list, show and delete named models."""

from argparse import Namespace

from consensa.models import ModelVersion, SavedModel
from consensa.wording import counted
from consensa_service.commands.embedded import client_for
from consensa_service.commands.inputs import job_named
from consensa_service.commands.versions import show_delete_or_list

_MOST_MOVES = 20
"""Those that `save` prints. `show` prints them all."""


def main(arguments: Namespace) -> None:
    with client_for(arguments) as client:
        if arguments.action == "save":
            job = job_named(arguments.job)
            saved = client.save_model(arguments.name, job, arguments.k, description=arguments.description)
            print(*_account(saved), sep="\n")
        else:
            show_delete_or_list(arguments, client.model, client.delete_model, client.models, _columns)


def _columns(version: ModelVersion) -> list[str]:
    return [counted(len(version.sizes), "cluster"), version.job]


def _account(saved: SavedModel) -> list[str]:
    lines = [f"Saved {saved.reference}, with {counted(len(saved.sizes), 'cluster')}."]
    if (changes := saved.changes) is None:
        return lines
    if changes.matched_by == "nothing":
        return [*lines, f"It cannot be compared with version {changes.since}, so every cluster has a new number."]
    lines.append(
        f"Matched to version {changes.since} by {changes.matched_by}: {changes.n_moved:,} of "
        f"{counted(changes.n_compared, 'sample')} moved."
    )
    for word, clusters in (("New", changes.added), ("Retired", changes.retired)):
        if clusters:
            shown = ", ".join(map(str, clusters[:_MOST_MOVES]))
            lines.append(f"{word} clusters: {shown}{', …' if len(clusters) > _MOST_MOVES else '.'}")
    lines += [f"{move.id!r} moved from {move.was} to {move.now}." for move in saved.moved[:_MOST_MOVES]]
    if len(saved.moved) > _MOST_MOVES:
        lines.append(f"`consensa models show {saved.reference}` lists them all.")
    return lines
