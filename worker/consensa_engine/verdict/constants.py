"""Every constant of the verdict. `python -m benchmarks.verdict_constants` derives those that simulation sets.

The others were chosen on the simulated families and the real sets that docs/methods/verdict.md reports on.
"""

from consensa.algorithms import SAMPLED_ITEMS

JUDGED_ITEMS = SAMPLED_ITEMS
"""The most items that the verdict looks at, unless they are landmarks with rare groups among them."""
LARGEST_TESTED_K = 50
"""The level is shared among the k from 2 to this, in proportion to 1 / k."""
STRUCTURE_SHARE = 0.8
"""Of the level. The test of gaps has the rest."""
SMALLEST_P = 1e-6
DECISIVE_P = 1e-3
"""A k that the test of structure puts below this is not tested for gaps too."""

# Outliers.
OUTLIER_ITEMS = 1000
"""Each item is compared with a random sample of this size, so that the search is linear in the items."""
OUTLIER_FENCE = 5
"""In interquartile ranges above the upper quartile."""

# The test of structure.
STRUCTURE_ITEMS = 400
"""The most items that are tested. Every reference has as many, and is clustered at every k."""
STRUCTURE_AXES = 10
ITEMS_PER_AXIS = 4
"""The items lie on up to the first many principal axes, and each axis needs the second many items."""
TIE_WIDTH = 0.75
"""In standard deviations: the uniform noise added to a wide table before ranking. It has 5% of the variance."""
FIRST_REFERENCES = 20
CLOSE_EFFECTS = (2, 6)
"""The rest of the references are drawn only if the first leave an effect between these."""

# The test of gaps.
GAP_AXES = 20
"""The principal axes on which gaps are measured."""
GAP_ITEMS = 200
GAP_ITEMS_EACH = 20
"""Two clusters are sampled in proportion down to the first, but each keeps the second."""
GAP_NEIGHBOURS = (5, 10)
"""An empty space among n items is measured against √n / 2 neighbours on each side, within these bounds."""
LEAST_GAP_RATIO = 4
"""The eigenvalues of a line's graph grow as the square of their rank, so a ratio up to 2² shows no gap."""
CONTINUUM_RISK = 0.01
"""The chance that all the cuts of an even line pass for gaps."""
LINE_CHANCES = (0.1, 0.01, 0.001)
LINE_RATIOS = {
    6: (6.89, 49.93, 198.35),
    8: (3.29, 10.1, 32.47),
    12: (2.74, 7.0, 15.75),
    20: (2.84, 8.84, 21.45),
    32: (1.86, 5.61, 13.79),
    50: (0.99, 2.48, 4.81),
    80: (0.62, 1.95, 4.36),
    128: (0.16, 0.88, 1.73),
    200: (-0.19, 0.32, 0.85),
}
"""For so many items spread evenly on a line: the ln gap ratio that their best cut passes, at each of the chances."""

# The choice of k.
LEAST_SCORE = 0.25
"""A k that passes the test is not reported if its score is below this share of the best k's."""
FEW_FEATURES = 3
"""Up to so many, clusters may well be long or curved, which changes the score."""
WIDER_EIGENGAP = 2
"""The range of k extends to an eigengap that is so many times the widest within it."""
CLEAR_EIGENGAP = 0.3
"""One this wide does so even where no k so far is supported."""
SETTLED_MARGIN = 1.5
"""The answer is settled once ln(best score / next score) is over this, divided by the root of the resamples."""
FEWEST_NEIGHBOURS = 12
"""A rare group narrows the neighbour graph no further than this."""
MOST_STRAYS = 0.1
"""The largest share of the items that a cut may leave in groups too small to be clusters."""

# Hennig's (2007) marks on the Jaccard stability of a cluster.
UNTRUSTWORTHY, STABLE = 0.6, 0.85
