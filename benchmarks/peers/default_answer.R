# The peers' answers on prepared values, each choosing its own k.
# Rscript default_answer.R FOLDER PEER reads NAME.points.csv and NAME.features.csv, and writes NAME.PEER.csv.
arguments <- commandArgs(TRUE)

consensus_rules <- function(values, algorithm, distance) {
  most <- min(10, nrow(values) %/% 3)
  matrices <- ConsensusClusterPlus:::ccRun(
    t(values), most, 100,
    pItem = 0.8, pFeature = 1, innerLinkage = "average", distance = distance, clusterAlg = algorithm,
    verbose = FALSE, corUse = "everything"
  )[2:most]
  pairs <- lapply(matrices, function(consensus) consensus[lower.tri(consensus)])
  pac <- sapply(pairs, function(shares) mean(shares > 0.1 & shares <= 0.9))
  areas <- sapply(pairs, function(shares) 1 - mean(shares))
  gains <- c(areas[1], diff(areas) / head(areas, -1))
  cut_at <- function(index) cutree(hclust(as.dist(1 - matrices[[index]]), "average"), index + 1)
  data.frame(pac = cut_at(which.min(pac)), delta = cut_at(max(1, which(gains > 0.1))))
}

peers <- list(
  average = function(points, features) {
    consensus_rules(features, "hc", if (ncol(features) > 2) "pearson" else "euclidean")
  },
  kmeans = function(points, features) consensus_rules(points, "km", "euclidean"),
  mclust = function(points, features) {
    suppressMessages(library(mclust))
    data.frame(bic = Mclust(points[, seq_len(min(10, ncol(points)))], 1:10, verbose = FALSE)$classification)
  },
  spectrum = function(points, features) {
    result <- Spectrum::Spectrum(as.data.frame(t(points)), silent = TRUE, showres = FALSE)
    data.frame(eigengap = result$assignments)
  }
)

for (path in list.files(arguments[1], "points.csv$", full.names = TRUE)) {
  read <- function(part) as.matrix(read.csv(sub("points", part, path), header = FALSE))
  set.seed(1)
  try({
    labels <- peers[[arguments[2]]](read("points"), read("features"))
    write.csv(labels, sub("points", arguments[2], path), row.names = FALSE)
  })
}
