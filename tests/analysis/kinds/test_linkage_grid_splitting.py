"""A grid that is split across workers."""

from consensa.kinds.linkage_grid import LinkageGrid
from testbed.data import file_of, planted
from testbed.servers import Deployment


def test_a_split_grid_equals_a_whole_one(needs_production, local, tmp_path):
    points, found = planted([60, 50, 40], 6)[0], []
    with Deployment(production=True, workers=2, split_seconds=1e-6) as deployment:
        for client in (deployment.client(), local):
            result = client.run(LinkageGrid(dataset=client.upload(points).id, k=range(2, 20)))
            tree = file_of(client, result, "tree_chebyshev_ward.nwk", tmp_path)
            found.append((result.combinations, result.best, result.clusters, tree))
    assert found[0] == found[1]
