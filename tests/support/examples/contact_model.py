from consensa.kinds.contact_model import ContactModel
from tests.support.proteins import files_of, protein, upload


def example(client):
    dataset = upload(client, files_of({f"p{seed}": protein(seed) for seed in range(4)}))
    return ContactModel(dataset=dataset.id, hidden=8, compare=True, folds=2)
