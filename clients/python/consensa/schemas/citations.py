"""The papers behind methods that several kinds share. A kind keeps its other citations in its own file."""

MONTI = (
    "Monti S, Tamayo P, Mesirov J, Golub T (2003). Consensus clustering: a resampling-based method for class "
    "discovery and visualization of gene expression microarray data. Machine Learning 52:91–118."
)
WILKERSON = (
    "Wilkerson MD, Hayes DN (2010). ConsensusClusterPlus: a class discovery tool with confidence assessments "
    "and item tracking. Bioinformatics 26:1572–1573."
)
SENBABAOGLU = (
    "Şenbabaoğlu Y, Michailidis G, Li JZ (2014). Critical limitations of consensus clustering in class "
    "discovery. Scientific Reports 4:6207."
)
HENNIG = (
    "Hennig C (2007). Cluster-wise assessment of cluster stability. Computational Statistics & Data Analysis "
    "52:258–271."
)
ROUSSEEUW = (
    "Rousseeuw PJ (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster "
    "analysis. Journal of Computational and Applied Mathematics 20:53–65."
)
STREHL = (
    "Strehl A, Ghosh J (2002). Cluster ensembles: a knowledge reuse framework for combining multiple partitions. "
    "Journal of Machine Learning Research 3:583–617."
)
