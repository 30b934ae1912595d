"""A chemist's script for the six members and the six consensus functions, of which the best ANMI wins."""

import time
from functools import cache

import fastcluster
import mtkahypar
import numpy as np
import pandas as pd
import psutil
import pymetis
from scipy import sparse
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.pairwise import cosine_distances, euclidean_distances

from benchmarks.peers.pick import bit_table, growth, read_smiles

NAME = "RDKit, fastcluster, scikit-learn, PyMetis and Mt-KaHyPar; the largest without CSPA, and scaled from 7,500"
MAIN = "assignments.csv"
MOST, MOST_FOR_CSPA = 7500, 2000


def condensed(table, metric):
    """Each distance between rows of bits by a matrix product, which is the fastest plain route."""
    if metric == "jaccard":
        square, counts = table @ table.T, table.sum(axis=1)
        for row, count in zip(square, counts, strict=True):
            row[:] = 1 - row / (count + counts - row)
    elif metric in ("pearson", "cosine"):
        square = cosine_distances(table - table.mean(axis=1, keepdims=True) * (metric == "pearson"))
    else:
        square = euclidean_distances(table, squared=metric != "euclidean")
    return squareform(square, checks=False)


def trees(table, metric):
    distances = condensed(table, metric)
    return [fastcluster.linkage(distances, name) for name in ("ward", "single", "complete", "average", "weighted")]


def members(built, table, k):
    """(members, items), with Ward's first."""
    means = KMeans(k, random_state=0).fit_predict(sparse.csr_matrix(table))
    return np.array([*(fcluster(tree, k, "maxclust") for tree in built), means])


def indicator(labels):
    """(items, clusters of all the members)."""
    columns = np.unique(labels + np.arange(len(labels))[:, None] * (labels.max() + 1), return_inverse=True)[1]
    starts = np.arange(labels.shape[1] + 1) * len(labels)
    return sparse.csr_array((np.ones(labels.size, np.int64), columns.T.ravel(), starts))


def metis(graph, k):
    graph = sparse.csr_array(graph - sparse.diags_array(graph.diagonal(), dtype=graph.dtype))
    adjacency = pymetis.CSRAdjacency(graph.indptr.astype(np.int64), graph.indices.astype(np.int64))
    return np.array(pymetis.part_graph(k, adjacency, eweights=graph.data.astype(np.int64)).vertex_part)


@cache
def kahypar():
    return mtkahypar.initialize(psutil.cpu_count(), False)


def cvaa(labels, _):
    h = indicator(labels)
    return (h @ ((h.T @ indicator(labels[:1])) / h.sum(axis=0)[:, np.newaxis])).toarray().argmax(axis=1)


def cspa(labels, k):
    h = indicator(labels)
    return metis(h @ h.T, k)


def hgpa(labels, k):
    h = indicator(labels).tocsc()
    edges = [edge.tolist() for edge in np.split(h.indices, h.indptr[1:-1]) if len(edge) > 1]
    context = kahypar().context_from_preset(mtkahypar.PresetType.DEFAULT)
    context.set_partitioning_parameters(k, 0.03, mtkahypar.Objective.CUT)
    context.logging = False
    graph = kahypar().create_hypergraph(context, h.shape[0], len(edges), edges)
    return np.array(graph.partition(context).get_partition())


def mcla(labels, k):
    h = indicator(labels)
    shared, sizes = (h.T @ h).tocoo(), h.sum(axis=0)
    shared.data = np.ceil(1000 * shared.data / (sizes[shared.row] + sizes[shared.col] - shared.data))
    groups = indicator(metis(shared, k)[np.newaxis])
    return (h @ (groups / groups.sum(axis=0))).toarray().argmax(axis=1)


def hbgf(labels, k):
    h = indicator(labels)
    return metis(sparse.block_array([[None, h], [h.T, None]]), k)[: h.shape[0]]


def eac(labels, k):
    return fcluster(fastcluster.linkage(pdist(labels.T, "hamming"), "average", preserve_input=False), k, "maxclust")


def run(paths, out, _):
    began = time.perf_counter()
    ids, prints = read_smiles(paths[0], MOST)
    table, k = bit_table(prints), round(len(ids) / 16)
    before = time.perf_counter()
    labels = members(trees(table, "jaccard"), table, k)
    by_method = {"eac": eac(labels, k)}
    quadratic = time.perf_counter() - before
    methods = [cvaa, *[cspa] * (len(ids) <= MOST_FOR_CSPA), hgpa, mcla, hbgf]
    by_method |= {method.__name__: method(labels, k) for method in methods}

    def anmi(consensus):
        return sum(normalized_mutual_info_score(consensus, row, average_method="geometric") for row in labels)

    pd.DataFrame({"cluster": max(by_method.values(), key=anmi), **by_method}, ids).to_csv(out / MAIN, index_label="id")
    return growth(paths[0], MOST, quadratic / (time.perf_counter() - began))
