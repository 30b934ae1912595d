# Writes consensus_cluster_plus.json: seeded tie-free data, the subsamples that ConsensusClusterPlus drew from it,
# and its answers. Run from this folder: Rscript consensus_cluster_plus.R
library(ConsensusClusterPlus)
library(cluster)
pdf(NULL)

set.seed(7)
items <- 26
features <- 14
resamples <- 70
ks <- 2:5
centres <- matrix(rnorm(features * 3, sd = 0.7), features)
d <- round(centres[, rep(1:3, length.out = items)] + rnorm(features * items), 5)
dimnames(d) <- list(paste0("f", 1:features), paste0("s", 1:items))

drawn <- list()
trace("sampleCols", exit = quote(drawn[[length(drawn) + 1]] <<- returnValue()$subcols - 1),
      where = asNamespace("ConsensusClusterPlus"), print = FALSE)

run <- function(algorithm, linkage, metric) {
  drawn <<- list()
  found <- ConsensusClusterPlus(d, maxK = max(ks), reps = resamples, clusterAlg = algorithm, innerLinkage = linkage,
                                distance = metric, seed = 11)
  icl <- calcICL(found)
  list(algorithm = algorithm, linkage = linkage, metric = metric, by_k = lapply(ks, function(k) {
    m <- found[[k]]$consensusMatrix
    labels <- unname(found[[k]]$consensusClass)
    own <- icl$itemConsensus[icl$itemConsensus$k == k, ]
    own <- own[own$cluster == labels[match(own$item, colnames(d))], ]
    # Pairs joined, which is consensus times the times drawn together: whole numbers keep the file small.
    together <- crossprod(t(sapply(drawn, function(s) 1:items %in% (s + 1))))
    list(k = k, joined = round((m * together)[lower.tri(m)]), labels = labels,
         error = max(abs(round(m * together) / together - m)),
         cluster_consensus = unname(icl$clusterConsensus[icl$clusterConsensus[, "k"] == k, "clusterConsensus"]),
         item_consensus = own$itemConsensus[match(colnames(d), own$item)])
  }))
}

runs <- list(run("hc", "average", "pearson"), run("hc", "ward.D2", "euclidean"), run("hc", "complete", "manhattan"),
             run("hc", "single", "maximum"), run("hc", "mcquitty", "euclidean"), run("pam", "average", "pearson"))
stopifnot(all(unlist(lapply(runs, function(r) lapply(r$by_k, `[[`, "error"))) < 1e-12))

set.seed(3)
cloud <- matrix(round(rexp(150 * 3), 4), 150)
costs <- sapply(2:12, function(k) unname(pam(cloud, k, metric = "manhattan")$objective["swap"]) * nrow(cloud))

jsonlite::write_json(list(version = as.character(packageVersion("ConsensusClusterPlus")), points = unname(t(d)),
                          subsamples = drawn, runs = runs, pam = list(points = cloud, costs = costs)),
                     "consensus_cluster_plus.json", auto_unbox = TRUE, digits = 9, na = "null")
