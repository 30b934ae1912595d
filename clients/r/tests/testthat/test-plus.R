needs_server()
withr::local_pdf(NULL)
d <- planted(18, 12, separation = 0.5)

# With all the samples in one resample, the consensus is 1 just where R's own clustering joins a pair.
expect_joins <- function(cluster, ...) {
  results <- ConsensusClusterPlus(..., maxK = 5, reps = 1, pItem = 1)
  for (k in 2:5) {
    labels <- unname(cluster(k))
    expect_identical(results[[k]]$consensusMatrix, 1 * outer(labels, labels, `==`))
  }
}

cuts <- function(distances, linkage = "average") {
  function(k) cutree(hclust(as.dist(distances), linkage), k)
}

test_that("each linkage is hclust's", {
  for (linkage in names(plus_linkages)) {
    expect_joins(cuts(1 - cor(d), linkage), d, innerLinkage = linkage)
  }
  expect_joins(cuts(dist(t(d)), "ward.D"), dist(t(d)), innerLinkage = "ward")
})

test_that("each distance is R's", {
  for (distance in c("euclidean", "manhattan", "maximum", "minkowski", "canberra")) {
    expect_joins(cuts(dist(t(d), distance)), d, distance = distance)
  }
  wide <- planted(18, 400, separation = 0.1)
  expect_joins(cuts(1 - cor(wide, method = "spearman")), wide, distance = "spearman")
  expect_joins(cuts(dist(t(wide * (wide < 0)), "binary")), wide * (wide < 0), distance = "binary")
  cubic <- function(x) dist(x, "minkowski", p = 3)
  expect_joins(cuts(cubic(t(d))), d, distance = cubic)
  named <- ConsensusClusterPlus(d, distance = "cubic", seed = 1)
  expect_identical(named, ConsensusClusterPlus(cubic(t(d)), seed = 1))
})

test_that("missing values are treated as R treats them", {
  d[c(1, 14, 27, 100)] <- NA
  for (use in c("pairwise", "complete.obs")) {
    expect_joins(cuts(1 - cor(d, use = use)), d, corUse = use)
  }
  expect_joins(cuts(dist(t(d))), d, distance = "euclidean")
  expect_code(ConsensusClusterPlus(d), "missing_values")
})

test_that("PAM and k-means find planted clusters", {
  expect_planted(ConsensusClusterPlus(planted(), clusterAlg = "pam", pFeature = 0.8, seed = 1)[[3]]$consensusClass)
  expect_message(results <- ConsensusClusterPlus(planted(), clusterAlg = "km", seed = 1), "Euclidean")
  expect_planted(results[[3]]$consensusClass)
})

test_that("the seed decides the result, and nothing stays on the server", {
  stored <- function() api("GET", "/v1/datasets?limit=1")$items
  before <- stored()
  first <- ConsensusClusterPlus(d, seed = 1262118388.71279)
  expect_identical(ConsensusClusterPlus(d, seed = 1262118388.71279), first)
  expect_false(identical(ConsensusClusterPlus(d, seed = 2), first))
  expect_identical(stored(), before)
})

test_that("any names are kept, and an earlier result is cut again", {
  colnames(d)[1:3] <- c("same", "same", NA)
  first <- ConsensusClusterPlus(d, reps = 2)
  expect_named(first[[2]]$consensusClass, colnames(d))
  expect_false(anyNA(first[[2]]$consensusMatrix))
  again <- ConsensusClusterPlus(d, ml = first, finalLinkage = "complete")
  expect_identical(again[[3]]$consensusTree$merge, hclust(as.dist(1 - first[[3]]$ml), "complete")$merge)
})

test_that("plots and tables are written as files", {
  title <- file.path(withr::local_tempdir(), "100%d", "run")
  devices <- dev.list()
  results <- ConsensusClusterPlus(d, title = title, plot = "png", writeTable = TRUE, tmyPal = c("white", "red"))
  calcICL(results, title = title, plot = "pdf", writeTable = TRUE)
  expect_identical(dev.list(), devices)
  tables <- c(
    "log", "summary.cluster.consensus", "summary.item.consensus",
    outer(c("k=2", "k=3"), c("consensusMatrix", "consensusClass"), paste, sep = ".")
  )
  expect_setequal(dir(title), c(sprintf("consensus%03d.png", 1:6), "icl.pdf", paste0("run.", tables, ".csv")))
  heatmap <- png::readPNG(file.path(title, "consensus002.png"))
  expect_gt(mean(heatmap[, , 1] == 1 & heatmap[, , 2] == 0), 0.1)
})

test_that("an argument that cannot be honoured is an error", {
  unsupported <- list(
    list(d, clusterAlg = "dianaHook"), list(d, weightsItem = 1:18), list(d, weightsFeature = 1:12),
    list(dist(t(d)), pFeature = 0.5), list(dist(t(d)), clusterAlg = "km"),
    list(d, pFeature = 0.5, distance = "canberra"), list(d, pFeature = 0.5, innerLinkage = "ward.D")
  )
  for (arguments in unsupported) {
    expect_code(do.call(ConsensusClusterPlus, arguments), "unsupported_argument")
  }
  invalid <- list(
    list(maxK = 1), list(reps = 1.5), list(plot = "gif"), list(distance = "nothing"), list(finalLinkage = "nothing"),
    list(corUse = "nothing"), list(tmyPal = "nothing"), list(ml = list(1, 2)), list(pItem = 0), list(seed = "a")
  )
  for (arguments in invalid) {
    expect_code(do.call(ConsensusClusterPlus, c(list(d), arguments)), "invalid_parameter")
  }
})
