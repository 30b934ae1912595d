"""Distances between items.

`matrix` prepares points so that any tile of their distances can be filled, by the kernels of `dense` and `bits`, and
builds the whole matrix from tiles. `incomplete` and `gower` do so for tables with gaps, and `blocks` serves the
methods that never hold the matrix.

There are several searches for near items, since each is fast by leaving out what its question does not need:

`near_pairs`
    All pairs within a limit. Bounds rule most pairs out unmeasured (`screening`, `tanimoto`).
`anchors`
    The nearest few of some chosen items, to each of very many. It makes tiles, and keeps none.
`cluster.neighbours`
    Each item's nearest others in any subsample, from the matrix that all subsamples share, or from a k-d tree.
`assign.references`
    The nearest labelled point and the nearest with another label, with the same bits in any batch.
"""
