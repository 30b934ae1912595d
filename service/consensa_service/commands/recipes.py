"""`consensa recipes`: save, list, show and delete named recipes."""

from argparse import Namespace

from consensa.datasets import Upload
from consensa.kinds import KINDS
from consensa_service.commands import flags
from consensa_service.commands.embedded import client_for
from consensa_service.commands.inputs import job_named


def main(arguments: Namespace) -> None:
    with client_for(arguments) as client:
        if arguments.action == "save":
            parameters = flags.values_of(arguments, "spec", KINDS[arguments.kind])
            for name in parameters.keys() & set(flags.JOB_FIELDS):
                given = parameters[name]
                parameters[name] = list(map(job_named, given)) if isinstance(given, list) else job_named(given)
            saved = client.save_recipe(
                arguments.name,
                kind=arguments.kind,
                parameters=parameters,
                reading=flags.values_of(arguments, "upload", Upload),
                job=arguments.source and job_named(arguments.source),
                description=arguments.description,
            )
            print(f"Saved {saved.reference}.")
        elif arguments.action == "show":
            print(client.recipe(arguments.name).model_dump_json(indent=1))
        elif arguments.action == "delete":
            client.delete_recipe(arguments.name)
            print(f"Deleted {arguments.name}.")
        else:
            for recipe in client.recipes(name=arguments.name):
                note = " ".join((recipe.description or "").split())
                print(recipe.reference, f"{recipe.created_at:%Y-%m-%d}", recipe.kind, note, sep="\t")
