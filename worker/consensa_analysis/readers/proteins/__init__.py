"""Reading protein structures, profiles and alignments, from an archive or from one file."""

from consensa.datasets import Contents, Facts
from consensa.schemas.proteins import MOST_ROWS, ProteinCounts, first_causes
from consensa.wording import listing
from consensa_analysis.data.proteins import Proteins
from consensa_analysis.readers.proteins.assemble import assemble
from consensa_analysis.readers.proteins.collect import collect
from consensa_analysis.readers.source import Source, unreadable


def read(source: Source) -> tuple[Contents, Proteins]:
    files = collect(source)
    done = assemble(files)
    chains, left_out = done.chains, files.left_out + done.left_out
    if not chains:
        raise unreadable(f"The upload holds no usable protein chain.{first_causes(left_out)}")
    profiled = [chain for chain in chains if chain.has_profile]
    solved = [chain for chain in profiled if chain.coordinates is not None]
    counts = ProteinCounts(
        profiled=len(profiled),
        structures=sum(chain.coordinates is not None for chain in chains),
        alignments=sum(chain.alignment is not None for chain in chains),
        trainable=len(solved),
        contacts=sum(int((chain.contacts() == 1).sum()) for chain in chains),
        cells=sum(len(chain) ** 2 for chain in profiled),
        longest=max(map(len, profiled), default=0),
        most_rows=max(chain.depth for chain in chains),
        largest_alignment=max((chain.alignment.size for chain in chains if chain.alignment is not None), default=0),
    )
    notes = [
        ("Could not use {}; `left_out` gives each cause.", [entry.id for entry in left_out]),
        (f"The alignments of {{}} were thinned evenly to {MOST_ROWS:,} rows.", done.sampled),
        ("The structures of {} have no side chains, so their contacts are those of Cα atoms.", done.backbones),
    ]
    contents = Contents(
        type="proteins",
        n_items=len(chains),
        n_features=0,
        first_ids=[chain.name for chain in chains[:10]],
        facts=Facts(counts=counts.model_dump()),
        warnings=[note.format(listing(names)) for note, names in notes if names],
        left_out=left_out,
    )
    return contents, Proteins(chains)
