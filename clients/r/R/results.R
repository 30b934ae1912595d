# What the result of every kind has: its words, tables, figures and files.

# `parameters` are the job's, with their data uploaded.
fetch_result <- function(job, parameters) {
  padded <- padded_among(parameters)
  result <- simplify(api("GET", paste0("/v1/jobs/", job$id, "/result")))
  for (field in intersect(c("ids", "outliers"), names(result))) {
    result[[field]] <- restore_names(result[[field]], padded)
  }
  if (is.atomic(result[["clusters"]]) && length(result[["clusters"]]) == length(result[["ids"]])) {
    names(result[["clusters"]]) <- result[["ids"]]
  }
  layout <- attr(parameters[["dataset"]] %||% parameters[["views"]][[1]], "layout")
  structure(result, class = c(paste0("consensa_", job$kind), "consensa_result"), padded = padded, layout = layout)
}

# The bytes of a job's report, or of a file that its result lists.
job_bytes <- function(job_id, name, to = NULL) {
  route <- if (name == "report.html") "report" else paste0("files/", escape(name))
  api_bytes("GET", paste0("/v1/jobs/", job_id, "/", route), to = to)
}

file_names <- function(result) {
  if (!inherits(result, "consensa_result")) {
    refuse("`result` must come from `consensus()` or `run_job()`.")
  }
  if (is.data.frame(result$files)) result$files$name else character()
}

# The names of the files that have this extension, without it.
file_stems <- function(result, extension) {
  names <- file_names(result)
  sub("[.][^.]*$", "", names[endsWith(names, extension)])
}

job_table <- function(result, name = NULL) {
  tables <- file_stems(result, ".csv")
  name <- name %||% tables[1]
  check_choice(name, tables, "name")
  table <- list2DF(simplify(parse_bytes(job_bytes(result$provenance$job, paste0(name, ".json")))))
  if ("id" %in% names(table)) {
    table$id <- restore_names(table$id, attr(result, "padded"))
  }
  table
}

save_file <- function(result, name = "report.html", path = name) {
  choices <- c("report.html", file_names(result))
  if (!is_string(name) || !name %in% choices) {
    refuse("`name` must be 'report.html' or one of `result$files$name`. To save it under another name, give `path`.")
  }
  bytes <- job_bytes(result$provenance$job, name)
  writeBin(bytes, path)
  invisible(path)
}

print.consensa_result <- function(x, ...) {
  writeLines(strwrap(x$summary, exdent = 2))
  invisible(x)
}

summary.consensa_result <- function(object, ...) {
  new_summary(object)
}

# `...` are tables to print below the result's words.
new_summary <- function(result, ...) {
  structure(list(text = result$summary, warnings = result$warnings, ...), class = "consensa_summary")
}

print.consensa_summary <- function(x, digits = 3, ...) {
  writeLines(strwrap(c(x$text, sprintf("Warning: %s", x$warnings)), exdent = 2))
  for (table in Filter(is.data.frame, x)) {
    cat("\n")
    print(table, digits = digits, row.names = FALSE)
  }
  invisible(x)
}

as.data.frame.consensa_result <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint: object_name_linter.
  as.data.frame(job_table(x), row.names = row.names)
}

plot.consensa_result <- function(x, figure = NULL, ...) {
  figures <- file_stems(x, ".png")
  figure <- figure %||% figures[1]
  check_choice(figure, figures, "figure")
  image <- png::readPNG(job_bytes(x$provenance$job, paste0(figure, ".png")), native = TRUE)
  withr::local_par(mar = c(0, 0, 0, 0))
  graphics::plot.new()
  graphics::plot.window(c(0, ncol(image)), c(0, nrow(image)), asp = 1, xaxs = "i", yaxs = "i")
  graphics::rasterImage(image, 0, 0, ncol(image), nrow(image))
  invisible(x)
}

predict.consensa_result <- function(object, newdata, ..., items = NULL, assay = NULL) {
  if (missing(newdata)) {
    return(as.data.frame(object)[c("id", "cluster")])
  }
  layout <- attr(object, "layout")
  newdata <- as_new_samples(newdata, items %||% layout$items, isTRUE(layout$uses_row_names))
  if (is.matrix(newdata) || is.data.frame(newdata) || is_a(newdata, "Matrix")) {
    items <- items %||% layout$items
  }
  job_table(run_on("assign", newdata, list(model = object, ...), items, assay), "assignments")
}

# A vector is one sample. A frame is named by its rows if the clustered one was: among a few rows, any column of
# classes is distinct, and would pass for the ids.
as_new_samples <- function(x, items, uses_row_names) {
  if (is.vector(x, "numeric")) {
    if (identical(items, "rows")) t(x) else as.matrix(x)
  } else if (uses_row_names && is.data.frame(x) && !has_plain_ids(x)) {
    structure(as.data.frame(x), row.names = row.names(x))
  } else {
    x
  }
}
