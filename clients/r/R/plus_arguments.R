# ConsensusClusterPlus's arguments: checked, and translated into a job's input and parameters.

plus_algorithms <- c(hc = "hierarchical", pam = "pam", km = "kmeans")

# Minkowski's power is 2, since no argument gives another.
plus_metrics <- c(
  pearson = "pearson", spearman = "spearman", euclidean = "euclidean", minkowski = "euclidean",
  manhattan = "manhattan", maximum = "chebyshev", binary = "jaccard"
)

plus_linkages <- c(
  average = "average", complete = "complete", single = "single", mcquitty = "weighted",
  ward.D = "ward", ward.D2 = "ward", centroid = "centroid", median = "median"
)

# The server squares the distances for these and hclust() does not, so it is sent their roots.
unsquared_linkages <- c("ward.D", "centroid", "median")

# What the server does with missing values, by cor()'s `use`.
plus_imputations <- c(
  everything = "none", all.obs = "none", complete.obs = "drop", na.or.complete = "drop",
  pairwise.complete.obs = "pairwise"
)

# `d` as a dist, or as a matrix with samples in columns.
plus_data <- function(d) {
  if (inherits(d, "dist")) {
    return(d)
  }
  if (is_a(d, "ExpressionSet")) {
    return(Biobase::exprs(d))
  }
  if (!is.matrix(d) && !is.data.frame(d)) {
    refuse("`d` must be a matrix, a dist or an ExpressionSet.")
  }
  numeric_matrix(d)
}

item_count <- function(data) {
  if (is.matrix(data)) ncol(data) else as.integer(attr(data, "Size"))
}

item_names <- function(data) {
  if (is.matrix(data)) colnames(data) else attr(data, "Labels") %||% as.character(seq_len(item_count(data)))
}

# The arguments once they are checked, with names written out, and with any function that `distance` names.
plus_call <- function(call, data, caller) {
  check_output(call$title, call$plot, call$writeTable)
  check_flag(call$verbose, "verbose")
  check_number(call$maxK, "maxK", 2, item_count(data), whole = TRUE)
  check_number(call$reps, "reps", 1, 100000, whole = TRUE)
  check_number(call$pItem, "pItem", 0, 1)
  check_number(call$pFeature, "pFeature", 0, 1)
  check_number(call$seed %||% 0, "seed", -.Machine$integer.max, .Machine$integer.max)
  if (inherits(try(grDevices::col2rgb(call$tmyPal %||% "white"), silent = TRUE), "try-error")) {
    refuse("`tmyPal` must be a vector of colours.")
  }
  check_resampling(call, data)
  call$innerLinkage <- full_linkage(call$innerLinkage, "innerLinkage")
  call$finalLinkage <- full_linkage(call$finalLinkage, "finalLinkage")
  call$corUse <- full_name(call$corUse, names(plus_imputations), "corUse")
  call$measure <- distance_function(call$distance, caller)
  if (call$clusterAlg == "km") with_kmeans_distance(call, data) else call
}

unsupported <- function(...) {
  fail("unsupported_argument", ...)
}

check_resampling <- function(call, data) {
  if (!is_string(call$clusterAlg) || !call$clusterAlg %in% names(plus_algorithms)) {
    unsupported(
      "`clusterAlg` must be \"hc\", \"pam\" or \"km\". The server cannot call an R function; ",
      "to combine that function's clusterings, give them to `run_job(\"ensemble\")`."
    )
  }
  check_even(call$weightsItem, item_count(data), "weightsItem")
  check_even(call$weightsFeature, NROW(data), "weightsFeature")
  if (!is.matrix(data) && call$pFeature < 1) {
    unsupported("`pFeature` must be 1, since a dist has no features to draw.")
  }
}

check_even <- function(weights, count, argument) {
  are_even <- is.numeric(weights) && length(weights) == count && isTRUE(all(weights == weights[1], weights > 0))
  if (!is.null(weights) && !are_even) {
    unsupported("`", argument, "` cannot be honoured: all samples, and all features, are equally likely to be drawn.")
  }
}

# As in ConsensusClusterPlus, whose default `distance` is not Euclidean.
with_kmeans_distance <- function(call, data) {
  if (!is.matrix(data)) {
    unsupported("`clusterAlg` \"km\" needs a matrix. For a dist, choose \"pam\" or \"hc\".")
  }
  if (!identical(call$distance, "euclidean")) {
    message("k-means is Euclidean, so `distance` is now \"euclidean\". For another distance, choose \"pam\" or \"hc\".")
  }
  utils::modifyList(call, list(distance = "euclidean", measure = NULL))
}

check_output <- function(title, plot, write_table) {
  if (!is_string(title) || !nzchar(title)) {
    refuse("`title` must be the name of a folder.")
  }
  if (!is.null(plot)) {
    check_choice(plot, c("pdf", "png", "pngBMP", "ps"), "plot")
  }
  check_flag(write_table, "writeTable")
}

check_flag <- function(value, argument) {
  if (length(value) != 1 || is.na(as.logical(value))) {
    refuse("`", argument, "` must be TRUE or FALSE.")
  }
}

check_number <- function(value, argument, least, most, whole = FALSE) {
  is_number <- is.numeric(value) && length(value) == 1 && !is.na(value)
  if (!is_number || any(value < least, value > most, whole & value != round(value))) {
    refuse("`", argument, "` must be a ", if (whole) "whole ", "number from ", least, " to ", as.integer(most), ".")
  }
}

# hclust() and cor() take any unambiguous start of a name.
full_name <- function(value, choices, argument) {
  name <- if (is_string(value)) choices[pmatch(value, choices)]
  check_choice(name, choices, argument)
  name
}

full_linkage <- function(value, argument) {
  if (identical(value, "ward")) "ward.D" else full_name(value, names(plus_linkages), argument)
}

# For a distance that the server lacks, a function from a matrix with samples in rows to a dist. Otherwise NULL.
distance_function <- function(distance, caller) {
  if (is.function(distance)) {
    return(distance)
  }
  if (identical(distance, "canberra")) {
    return(function(x) stats::dist(x, "canberra"))
  }
  measure <- if (is_string(distance) && nzchar(distance)) get0(distance, caller, mode = "function")
  if (is.null(measure)) {
    check_choice(distance, c(names(plus_metrics), "canberra"), "distance")
  }
  if (!distance %in% names(plus_metrics)) measure
}

# What to upload, as its `values` and `type`, and the job's `parameters` that go with it.
plus_input <- function(data, call) {
  parameters <- list(algorithm = plus_algorithms[[call$clusterAlg]], preprocess = list(auto = FALSE))
  is_tree <- call$clusterAlg == "hc"
  if (is_tree) {
    parameters$linkage <- plus_linkages[[call$innerLinkage]]
  }
  needs_roots <- is_tree && call$innerLinkage %in% unsquared_linkages
  if (!is.matrix(data) || !is.null(call$measure) || needs_roots) {
    distances <- if (is.matrix(data)) distances_in_r(data, call) else as.matrix(data)
    values <- if (needs_roots) sign(distances) * sqrt(abs(distances)) else distances
    return(list(values = values, type = "distances", parameters = parameters))
  }
  parameters$metric <- plus_metrics[[call$distance]]
  if (anyNA(data)) {
    parameters$preprocess <- c(parameters$preprocess, missing_value_steps(call))
  }
  list(values = if (call$distance == "binary") data != 0 else data, type = "table", parameters = parameters)
}

is_correlation <- function(distance) {
  distance %in% c("pearson", "spearman")
}

# As cor() and dist() treat missing values. kmeans() takes none.
missing_value_steps <- function(call) {
  impute <- if (is_correlation(call$distance)) plus_imputations[[call$corUse]] else "pairwise"
  if (call$clusterAlg == "km" || impute == "none") {
    fail(
      "missing_values", "`d` has missing values. Fill them in or, for a correlation, set `corUse` to ",
      "\"pairwise.complete.obs\"."
    )
  }
  if (impute == "pairwise" && call$pFeature < 1) {
    unsupported("`pFeature` must be 1 where missing values are left out pair by pair.")
  }
  if (impute == "pairwise") list(impute = impute, min_overlap = 1) else list(impute = impute)
}

# One matrix of distances serves every subsample, so no features can be drawn.
distances_in_r <- function(data, call) {
  if (call$pFeature < 1) {
    cause <- if (is.null(call$measure)) paste0("`innerLinkage` \"", call$innerLinkage, "\"") else "this `distance`"
    unsupported("`pFeature` must be 1 with ", cause, ".")
  }
  if (is.null(call$measure) && is_correlation(call$distance)) {
    return(1 - stats::cor(data, use = call$corUse, method = call$distance))
  }
  distances <- if (is.null(call$measure)) stats::dist(t(data), call$distance) else call$measure(t(data))
  if (!inherits(distances, "dist") || item_count(distances) != ncol(data)) {
    refuse("The function in `distance` must return a dist of the rows of its argument.")
  }
  as.matrix(distances)
}
