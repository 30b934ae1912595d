"""`consensa recipes`: save, list, show and delete named recipes."""

from argparse import Namespace

from consensa import Client
from consensa.datasets import Upload
from consensa.kinds import KINDS
from consensa.recipes import Recipe
from consensa.spec_fields import job_fields
from consensa_service.commands.embedded import client_for
from consensa_service.commands.flag_values import values_of
from consensa_service.commands.inputs import job_named
from consensa_service.commands.versions import show_delete_or_list


def main(arguments: Namespace) -> None:
    with client_for(arguments) as client:
        if arguments.action == "save":
            print(f"Saved {_save(client, arguments).reference}.")
        else:
            show_delete_or_list(arguments, client.recipe, client.delete_recipe, client.recipes, lambda one: [one.kind])


def _save(client: Client, arguments: Namespace) -> Recipe:
    parameters = values_of(arguments, "spec", KINDS[arguments.kind])
    for name in parameters.keys() & job_fields(arguments.kind):
        given = parameters[name]
        parameters[name] = list(map(job_named, given)) if isinstance(given, list) else job_named(given)
    return client.save_recipe(
        arguments.name,
        kind=arguments.kind,
        parameters=parameters,
        reading=values_of(arguments, "upload", Upload),
        job=arguments.source and job_named(arguments.source),
        description=arguments.description,
    )
