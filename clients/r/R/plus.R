# ConsensusClusterPlus's two functions, written from its help pages and vignette. The server does the resampling.

# nolint start: object_name_linter.
ConsensusClusterPlus <- function(d = NULL, maxK = 3, reps = 10, pItem = 0.8, pFeature = 1, clusterAlg = "hc",
                                 title = "untitled_consensus_cluster", innerLinkage = "average",
                                 finalLinkage = "average", distance = "pearson", ml = NULL, tmyPal = NULL, seed = NULL,
                                 plot = NULL, writeTable = FALSE, weightsItem = NULL, weightsFeature = NULL,
                                 verbose = FALSE, corUse = "everything") {
  # nolint end
  data <- plus_data(d)
  call <- plus_call(mget(setdiff(names(formals()), "d")), data, parent.frame())
  if (!is.null(seed)) {
    set.seed(seed)
  }
  matrices <- if (is.null(ml)) resampled_matrices(data, call) else earlier_matrices(ml, maxK, item_count(data))
  results <- plus_results(matrices, item_names(data), call$finalLinkage)
  if (writeTable) {
    write_consensus_tables(results, call, data)
  }
  with_plot_files(title, "consensus", plot, draw_consensus(results, tmyPal))
  results
}

# nolint start: object_name_linter.
calcICL <- function(res, title = "untitled_consensus_cluster", plot = NULL, writeTable = FALSE) {
  # nolint end
  check_output(title, plot, writeTable)
  if (!is.list(res) || length(res) < 2 || !is.list(res[[2]]) || is.null(res[[2]]$consensusMatrix)) {
    refuse("`res` must be a result of `ConsensusClusterPlus()`.")
  }
  ks <- seq(2, length(res))
  means <- lapply(res[ks], function(result) mean_consensus(result$consensusMatrix, result$consensusClass))
  ids <- names(res[[2]]$consensusClass) %||% as.character(seq_along(res[[2]]$consensusClass))
  order <- rev(res[[2]]$consensusTree$order)
  cluster_rows <- function(k, mean) cbind(k, cluster = seq_len(k), clusterConsensus = mean$clusters)
  item_rows <- function(k, mean) {
    cluster <- rep(as.double(seq_len(k)), each = length(ids))
    data.frame(k = as.double(k), cluster, item = ids[order], itemConsensus = as.vector(mean$items[order, ]))
  }
  tables <- list(
    clusterConsensus = do.call(rbind, Map(cluster_rows, ks, means)),
    itemConsensus = do.call(rbind, Map(item_rows, ks, means))
  )
  if (writeTable) {
    write_icl_tables(tables, title)
  }
  with_plot_files(title, "icl", plot, draw_icl(res, means, ids))
  tables
}

# The consensus matrices for k from 2 up. Nothing of the job stays on the server.
resampled_matrices <- function(data, call) {
  input <- plus_input(data, call)
  say <- function(...) if (call$verbose) message(...)
  say("Clustering ", call$reps, " subsamples")
  dataset <- send_file(npy_doubles(input$values), list(filename = "d.npy", type = input$type, items = "rows"))
  on.exit(tidy_up("DELETE", paste0("/v1/datasets/", dataset$id, "?cascade=true")))
  request <- list(
    kind = "consensus", dataset = dataset$id, k = seq(2, call$maxK), resamples = call$reps,
    item_fraction = call$pItem, feature_fraction = call$pFeature, null_references = 0, route = "exact",
    seed = sample.int(.Machine$integer.max, 1)
  )
  job <- finish_job(c(request, input$parameters))
  say("Fetching the consensus matrices")
  path <- withr::local_tempfile()
  job_bytes(job$id, "consensus.npy", to = path)
  lapply(read_npy_squares(path, length(request$k), item_count(data)), function(consensus) {
    if (anyNA(consensus)) {
      consensus[is.na(consensus)] <- 0 # These pairs were never drawn together.
    }
    consensus
  })
}

earlier_matrices <- function(ml, max_k, n_items) {
  matrices <- if (is.list(ml)) lapply(ml[seq(2, max_k)], function(entry) if (is.list(entry)) entry$ml else entry)
  fits <- function(matrix) is.numeric(matrix) && identical(dim(matrix), c(n_items, n_items))
  if (length(matrices) == 0 || !all(vapply(matrices, fits, NA))) {
    refuse("`ml` must hold, at each k from 2 to `maxK`, a consensus matrix of the samples of `d`.")
  }
  unname(matrices)
}

# The list that ConsensusClusterPlus returns: each sample's colour at each k, and then an entry for each k.
plus_results <- function(matrices, ids, linkage) {
  n <- nrow(matrices[[1]])
  below_diagonal <- sequence(seq(n - 1, 1), from = seq(2, by = n + 1, length.out = n - 1))
  trees <- lapply(matrices, function(consensus) {
    disagreement <- structure(1 - consensus[below_diagonal], Size = n, class = "dist")
    stats::hclust(disagreement, linkage)
  })
  classes <- Map(function(tree, k) stats::setNames(stats::cutree(tree, k), ids), trees, seq_along(trees) + 1)
  colours <- cluster_colours(classes)
  entry <- function(consensus, tree, class, colours) {
    clrs <- list(colours[class], as.double(length(colours)), colours)
    list(consensusMatrix = consensus, consensusTree = tree, consensusClass = class, ml = consensus, clrs = clrs)
  }
  c(list(do.call(rbind, Map(`[`, colours, classes))), Map(entry, matrices, trees, classes, colours))
}

# Monti's mean consensus within each of the `clusters`, and of the `items` with the other members of each cluster.
mean_consensus <- function(consensus, classes) {
  membership <- outer(unname(classes), seq_len(max(classes)), `==`)
  sums <- t(unname(rowsum(consensus, classes))) - diag(consensus) * membership
  others <- rep(colSums(membership), each = length(classes)) - membership
  list(clusters = colSums(sums * membership) / colSums(others * membership), items = sums / others)
}
