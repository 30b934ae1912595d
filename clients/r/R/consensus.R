# Consensus clustering, and the methods that are particular to its result.

consensus <- function(x, ..., items = NULL, assay = NULL) {
  run_on("consensus", x, list(...), items, assay)
}

# Runs a kind on one dataset or, if `x` is a plain list, on those as its views.
run_on <- function(kind, x, parameters, items, assay) {
  check_named(parameters)
  upload <- function(data) as_dataset(data, NULL, items = items, assay = assay)
  data <- if (is.list(x) && !is.object(x)) list(views = lapply(x, upload)) else list(dataset = upload(x))
  do.call("run_job", c(list(kind), data, parameters))
}

summary.consensa_consensus <- function(object, ...) {
  clusters <- data.frame(cluster = seq_along(object$sizes), size = object$sizes, jaccard = object$jaccard)
  by_k <- object$by_k[c("k", "p_value", "effect_size", "stability", "pac", "silhouette")]
  new_summary(object, clusters = clusters, by_k = by_k)
}

as.data.frame.consensa_consensus <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint: object_name_linter.
  data.frame(
    id = x$ids,
    cluster = unname(x$clusters),
    item_consensus = as.double(x$item_consensus),
    outlier = x$ids %in% x$outliers,
    stats::setNames(x$by_k$labels, paste0("k", x$by_k$k)),
    row.names = row.names
  )
}

# By default the consensus matrix behind the verdict or, where there are no clusters, the evidence at each k.
plot.consensa_consensus <- function(x, figure = NULL, k = NULL, ...) {
  if (!is.null(k)) {
    if (!is.null(figure) || length(k) != 1 || !k %in% x$by_k$k) {
      refuse("Give `figure`, or else as `k` one of ", toString(x$by_k$k), ".")
    }
    figure <- paste0("heatmap_k", k)
  }
  usual <- intersect(c("heatmap_verdict", paste0("heatmap_k", x$cut), "verdict"), file_stems(x, ".png"))
  plot.consensa_result(x, figure %||% usual[1])
}
