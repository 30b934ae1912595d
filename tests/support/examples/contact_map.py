from consensa.kinds.contact_map import ContactMap
from tests.support.examples import contact_model
from tests.support.proteins import files_of, protein, upload


def example(client):
    model = client.run(contact_model.example(client).model_copy(update={"compare": False}))
    files = files_of({"solved": protein(10)}) | files_of({"unsolved": protein(11)}, ["pssm"]) | {"notes.txt": "Hello"}
    return ContactMap(dataset=upload(client, files).id, model=model.provenance.job)
