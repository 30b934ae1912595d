# Uploading a dataset.

upload_dataset <- function(x, ..., items = NULL, type = NULL, assay = NULL) {
  options <- list(...)
  check_named(options)
  if (!is.null(items)) {
    check_choice(items, c("columns", "rows"), "items")
  }
  file <- encode(x, items, type, assay)
  dataset <- simplify(send_file(file$bytes, utils::modifyList(c(list(type = type), file$options), options)))
  layout <- data_layout(x, items, dataset)
  structure(dataset, class = "consensa_dataset", padded = padded_names(file$names), layout = layout)
}

# What `predict()` presumes of new samples: their `items`, and whether their ids are a frame's row names.
data_layout <- function(x, items, dataset) {
  is_frame_of_rows <- is.data.frame(x) && !identical(dataset$items, "columns")
  list(
    items = if (is_frame_of_rows) "rows" else items,
    uses_row_names = is_frame_of_rows && !isTRUE(dataset$id_column %in% names(x))
  )
}

send_file <- function(bytes, options) {
  parse_bytes(api_bytes("POST", paste0("/v1/datasets", query_string(options)), bytes))
}

# The server drops the spaces around a frame's names. These are the names that had some, by their trimmed forms.
padded_names <- function(names) {
  names <- unique(as_utf8(names))
  trimmed <- trimws(names, whitespace = "[\\h\\v]")
  stats::setNames(names, trimmed)[!trimmed %in% names]
}

restore_names <- function(ids, padded) {
  places <- match(ids, names(padded))
  replace(ids, !is.na(places), padded[places[!is.na(places)]])
}

print.consensa_dataset <- function(x, ...) {
  writeLines(strwrap(c(paste("Dataset", x$id), x$summary, sprintf("Warning: %s", x$warnings)), exdent = 2))
  invisible(x)
}
