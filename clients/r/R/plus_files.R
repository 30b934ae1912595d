# The files of ConsensusClusterPlus() and calcICL(), under the names that scripts expect.

output_path <- function(title, name) {
  dir.create(title, showWarnings = FALSE, recursive = TRUE)
  file.path(title, name)
}

table_path <- function(title, name) {
  output_path(title, paste(basename(title), name, "csv", sep = "."))
}

write_consensus_tables <- function(results, call, data) {
  for (k in seq(2, length(results))) {
    utils::write.csv(results[[k]]$consensusMatrix, table_path(call$title, paste0("k=", k, ".consensusMatrix")))
    path <- table_path(call$title, paste0("k=", k, ".consensusClass"))
    classes <- as.matrix(results[[k]]$consensusClass)
    utils::write.table(classes, path, sep = ",", col.names = FALSE, qmethod = "double")
  }
  log <- list(
    "title" = call$title,
    "maxK" = call$maxK,
    "input matrix rows" = if (is.matrix(data)) nrow(data) else item_count(data),
    "input matrix columns" = item_count(data),
    "number of bootstraps" = call$reps,
    "item subsampling proportion" = call$pItem,
    "feature subsampling proportion" = call$pFeature,
    "cluster algorithm" = call$clusterAlg,
    "inner linkage type" = call$innerLinkage,
    "final linkage type" = call$finalLinkage,
    "correlation method" = if (is.function(call$distance)) "a function" else call$distance,
    "plot" = call$plot %||% NA,
    "seed" = call$seed %||% NA
  )
  log <- data.frame(argument = names(log), value = vapply(log, as.character, ""))
  utils::write.csv(log, table_path(call$title, "log"), row.names = FALSE)
}

write_icl_tables <- function(tables, title) {
  utils::write.csv(tables$clusterConsensus, table_path(title, "summary.cluster.consensus"), row.names = FALSE)
  utils::write.csv(tables$itemConsensus, table_path(title, "summary.item.consensus"), row.names = FALSE)
}

# Evaluates `drawing` on the current device or, given a `format`, into files in the folder `title`.
with_plot_files <- function(title, stem, format, drawing) {
  if (is.null(format)) {
    return(drawing)
  }
  # A device reads its path as a template, and one that starts with | as a command.
  folder <- gsub("%", "%%", normalizePath(output_path(title, ".")), fixed = TRUE)
  path <- function(ending) file.path(folder, paste0(stem, ending))
  switch(format,
    pdf = withr::with_pdf(path(".pdf"), drawing),
    ps = withr::with_postscript(path(".ps"), drawing),
    withr::with_png(path("%03d.png"), drawing)
  )
}
