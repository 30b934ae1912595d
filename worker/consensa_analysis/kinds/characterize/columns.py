"""Reading an annotation as classes or as numbers."""

from consensa.kinds.characterize import Characterize
from consensa_analysis.annotations.columns import Classes, Numbers, Unusable, as_classes, as_numbers, interpret
from consensa_analysis.annotations.join import Cells


def read_column(spec: Characterize, name: str, cells: Cells, is_batch: bool = False) -> Classes | Numbers | Unusable:
    """As the spec names it, or else as it looks.

    A column that is a batch by its name alone holds classes if its values repeat: a run's number, not its time.
    """
    if name in spec.categorical_columns:
        return as_classes(cells)
    if name in spec.numeric_columns:
        return as_numbers(cells)
    if is_batch:
        classes = as_classes(cells)
        if spec.batch_columns or 2 * len(classes.levels) <= len(cells):
            return classes
    return interpret(name, cells)
