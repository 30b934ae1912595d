"""Clustering algorithms.

Those that take a k are called through `method.Method`. Each is the module of its name, and rests on some others:

`hierarchical`
    `agglomerate` on the distance matrix, or `ward` on the points of a table that is `narrow`.
`kmeans`
    `hartigan` on the distance matrix, or `lloyd` on the points of a long table; then `medians` under manhattan.
`gmm`
    `mixture`.
`spectral`, `pooled`
    `neighbours` and `eigenvectors`; `pooled` through `graph`.
`pam`, `nmf`
    None.

`dbscan` and `hdbscan` cut the tree of `density`, the first at a `radius`. They and `butina` find their own k.
"""
