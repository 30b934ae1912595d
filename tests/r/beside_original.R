# Runs the package's ConsensusClusterPlus() and calcICL() beside the originals, and stops at any difference.
library(testthat)
ours <- asNamespace("consensa")
theirs <- asNamespace("ConsensusClusterPlus")
pdf(NULL)

expect_identical(lapply(formals(ours$ConsensusClusterPlus), eval), lapply(formals(theirs$ConsensusClusterPlus), eval))
expect_identical(formals(ours$calcICL), formals(theirs$calcICL))

set.seed(1)
d <- matrix(rnorm(30 * 3, sd = 0.6), 30)[, rep(1:3, 8)] + rnorm(30 * 24)
colnames(d) <- paste0("s", 1:24)

# Each consensus has a standard error of 0.02 at most, and so their difference one of 0.028.
settings <- list(list(), list(innerLinkage = "ward.D"), list(clusterAlg = "pam", distance = "spearman", pFeature = 0.8))
for (setting in settings) {
  both <- lapply(c(ours, theirs), function(package) {
    do.call(package$ConsensusClusterPlus, c(list(d, maxK = 4, reps = 1000, seed = 1), setting))
  })
  for (k in 2:4) {
    expect_lt(max(abs(both[[1]][[k]]$consensusMatrix - both[[2]][[k]]$consensusMatrix)), 4 * 0.028)
  }
}

# From the same consensus matrices, all the rest is equal.
matrices <- lapply(both[[2]], function(entry) if (is.list(entry)) entry$ml)
finish <- function(package) {
  withr::local_dir(withr::local_tempdir())
  results <- package$ConsensusClusterPlus(
    d,
    maxK = 4, ml = matrices, finalLinkage = "complete", seed = 1, title = "run", plot = "png", writeTable = TRUE
  )
  icl <- package$calcICL(results, title = "run", plot = "png", writeTable = TRUE)
  list(
    colours = dim(results[[1]]),
    entries = lapply(results[-1], function(entry) {
      list(names(entry), entry$consensusMatrix, entry$consensusClass, entry$consensusTree[1:5], lengths(entry$clrs))
    }),
    icl = icl,
    files = dir("run"),
    tables = lapply(dir("run", "k=|cluster", full.names = TRUE), read.csv)
  )
}
expect_equal(finish(ours), finish(theirs))
