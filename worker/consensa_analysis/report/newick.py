"""Trees in the Newick format."""

import re

import numpy as np

from consensa_engine.arrays import Floats

_PLAIN = re.compile(r"[A-Za-z0-9.\-]+")


def newick(tree: Floats, ids: list[str], node_labels: list[str] | None = None) -> str:
    """From a SciPy linkage matrix. A branch's length is the difference in height; no depth is too great."""
    n = len(ids)
    merges = tree.tolist()
    heights = [0.0] * n + [merge[2] for merge in merges]
    pieces: list[str] = []
    pending: list[int | str] = [";\n", 2 * n - 2]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node < n:
            pieces.append(_label(ids[node]))
        else:
            left, right = int(merges[node - n][0]), int(merges[node - n][1])
            name = _label(node_labels[node - n]) if node_labels else ""
            lengths = [f":{heights[node] - heights[child]:.8g}" for child in (left, right)]
            pending += [f"{lengths[1]}){name}", right, f"{lengths[0]},", left, "("]
    return "".join(pieces)


def newicks(trees: Floats, ids: list[str]) -> list[str]:
    """`newick` of each of many small trees, (trees, n − 1, 4), without the line's end. All take each merge at once."""
    count, n = len(trees), len(ids)
    every_tree = np.arange(count)
    texts = np.empty((count, 2 * n - 1), object)
    heights = np.zeros((count, 2 * n - 1))
    texts[:, :n] = [_label(id) for id in ids]
    heights[:, n:] = trees[:, :, 2]
    for step in range(n - 1):
        sides = []
        for child in trees[:, step, :2].T.astype(np.int64):
            lengths = heights[:, n + step] - heights[every_tree, child]
            sides += [texts[every_tree, child].tolist(), lengths.tolist()]
            texts[every_tree, child] = None
        texts[:, n + step] = [f"({a}:{x:.8g},{b}:{y:.8g})" for a, x, b, y in zip(*sides, strict=True)]
    return [f"{text};" for text in texts[:, -1].tolist()]


def _label(text: str) -> str:
    """Quoted, unless it is plain."""
    return text if _PLAIN.fullmatch(text) else "'" + text.replace("'", "''") + "'"
