# R's data as a file for the API. Each function gives a list of the file's `bytes`, the upload's `options`
# and, where the server will trim them, the `names` that it holds.

# `items` is "columns", "rows" or NULL, and `type` the dataset's type or NULL.
encode <- function(x, items, type, assay) {
  if (!is.null(assay) && !is_a(x, "SummarizedExperiment")) {
    refuse("`assay` chooses among the assays of a SummarizedExperiment.")
  }
  if (is_string(x)) {
    encode_path(x, items)
  } else if (inherits(x, "dist")) {
    encode_distances(as.matrix(x))
  } else if (is_a(x, "SummarizedExperiment") || is_a(x, "ExpressionSet")) {
    encode_experiment(x, items, assay)
  } else if (identical(type, "gene_sets") && !is.data.frame(x)) {
    encode_gene_sets(x)
  } else {
    encode_table(x, items, type %||% "table")
  }
}

is_a <- function(x, class) {
  isS4(x) && methods::is(x, class)
}

encode_path <- function(path, items) {
  if (!utils::file_test("-f", path)) {
    fail("file_not_found", "There is no file ", listing(path), ".", if (dir.exists(path)) " Zip the folder first.")
  }
  list(bytes = file_bytes(path), options = list(filename = basename(path), items = items))
}

encode_table <- function(x, items, type) {
  is_frame <- is.data.frame(x) || is_a(x, "DataFrame")
  if (!is_frame && length(dim(x)) != 2) {
    refuse(
      "An object of class ", class(x)[1], " cannot be uploaded. ",
      "Give a matrix, a data frame, a SummarizedExperiment, a dist or a file's path."
    )
  }
  if (type == "distances") {
    return(encode_distances(as.matrix(x)))
  }
  if (type == "table" && !is_frame) {
    return(encode_matrix(x, items))
  }
  frame <- if (is.data.frame(x)) x else as.data.frame(x, optional = is_frame)
  if (type == "table") encode_measurements(frame, items %||% frame_orientation(frame)) else encode_frame(frame, items)
}

encode_measurements <- function(frame, items) {
  is_matrix <- identical(items, "columns") && all(vapply(frame, is.numeric, NA))
  if (is_matrix) encode_matrix(as.matrix(frame), items, filename = "R data frame") else encode_frame(frame, items)
}

# Samples are in columns if all columns hold numbers, but for a first one that names the features.
# Any other frame is left to the server, which reads it as it would a file.
frame_orientation <- function(frame) {
  is_numeric <- vapply(frame, is.numeric, NA)
  if (all(is_numeric)) {
    return("columns")
  }
  names_samples <- grepl("^(sample|specimen|patient|subject|smiles)", names(frame)[1], ignore.case = TRUE)
  is_distinct <- 2 * length(unique(frame[[1]])) > nrow(frame)
  if (all(is_numeric[-1]) && is_distinct && !names_samples) "columns"
}

# Every cell is a measurement and every name is kept, so the server guesses nothing.
encode_matrix <- function(x, items, samples = list(), features = list(), filename = "R matrix") {
  if (identical(items, "rows")) {
    x <- if (is_a(x, "Matrix")) Matrix::t(x) else t(x)
  }
  check_sample_names(colnames(x))
  described <- list(r_items = items %||% "columns", annotations = text_columns(samples), var = text_columns(features))
  arrays <- c(matrix_arrays(x), list(
    shape = npy_integers(rev(dim(x))),
    ids = if (!is.null(colnames(x))) npy_texts(colnames(x)),
    features = if (!is.null(rownames(x))) npy_texts(rownames(x)),
    cells = npy_json(described)
  ))
  list(bytes = npz(arrays), options = list(filename = filename))
}

# As SciPy saves a matrix. R's compressed columns are the compressed rows of the transpose.
matrix_arrays <- function(x) {
  if (is_a(x, "sparseMatrix")) {
    x <- methods::as(methods::as(methods::as(x, "dMatrix"), "generalMatrix"), "CsparseMatrix")
    compressed <- list(data = npy_doubles(x@x), indices = npy_integers(x@i), indptr = npy_integers(x@p))
    return(c(compressed, list(format = npy_texts("csr", NULL))))
  }
  list(data = npy_doubles(numeric_matrix(x)), format = npy_texts("dense", NULL))
}

numeric_matrix <- function(x) {
  x <- as.matrix(x)
  if (!is.numeric(x) && !is.logical(x)) {
    refuse("The matrix must hold numbers, but its type is ", typeof(x), ".")
  }
  x
}

check_sample_names <- function(ids) {
  ids <- as_utf8(ids)
  if (anyNA(ids) || !all(nzchar(ids))) {
    fail("missing_id", "Sample ", which(is.na(ids) | !nzchar(ids))[1], " has no name.")
  }
  if (anyDuplicated(ids)) {
    repeats <- unique(ids[duplicated(ids)])
    fail("duplicate_ids", "Samples share the names ", listing(repeats), ". See `make.unique()`.", ids = repeats)
  }
}

# Whether it has one value a row, and is no list or matrix.
is_plain_column <- function(column) {
  is.atomic(column) && is.null(dim(column))
}

# The plain columns of a table of annotations, as text.
text_columns <- function(table) {
  columns <- Filter(is_plain_column, as.list(table))
  stats::setNames(lapply(columns, function(column) I(column_text(column))), make.unique(as.character(names(columns))))
}

encode_experiment <- function(x, items, assay) {
  if (is_a(x, "ExpressionSet")) {
    values <- Biobase::exprs(x)
    samples <- Biobase::pData(x)
    features <- Biobase::fData(x)
  } else {
    if (is.character(assay)) {
      check_choice(assay, SummarizedExperiment::assayNames(x), "assay")
    }
    values <- SummarizedExperiment::assay(x, assay %||% 1)
    samples <- SummarizedExperiment::colData(x)
    features <- SummarizedExperiment::rowData(x)
  }
  if (identical(items, "rows")) {
    return(encode_matrix(values, items, samples = features))
  }
  encode_matrix(values, items, samples, Filter(Negate(is.numeric), as.list(features)))
}

encode_distances <- function(x) {
  ids <- rownames(x) %||% colnames(x)
  check_sample_names(ids)
  arrays <- list(values = npy_doubles(t(numeric_matrix(x))))
  if (!is.null(ids)) {
    arrays <- c(arrays, list(ids = npy_texts(ids), features = npy_texts(colnames(x) %||% ids)))
  }
  list(bytes = npz(arrays), options = list(filename = "R distances", type = "distances"), names = ids)
}

# Each column keeps its type, and the server gives it a role. Logical columns are both numbers and text.
encode_frame <- function(frame, items) {
  columns <- as.list(frame)
  is_plain <- vapply(columns, is_plain_column, NA)
  if (!all(is_plain)) {
    refuse("The columns ", listing(names(frame)[!is_plain]), " hold lists or matrices, and not one value a row.")
  }
  is_text <- !vapply(columns, is.numeric, NA) | vapply(columns, inherits, NA, "integer64")
  has_numbers <- !is_text | vapply(columns, is.logical, NA)
  values <- matrix(NaN, length(columns), nrow(frame))
  for (column in which(has_numbers)) {
    values[column, ] <- columns[[column]]
  }
  texts <- lapply(columns[is_text], function(column) I(as_utf8(column)))
  names(texts) <- as.character(which(is_text) - 1L)
  # R keeps codes such as a batch's number as doubles too, so only fractions mark a measurement.
  has_fractions <- rowSums(values != trunc(values), na.rm = TRUE) > 0
  has_ids <- has_row_names(frame)
  arrays <- list(
    values = npy_doubles(values),
    features = npy_texts(names(frame)),
    ids = if (has_ids) npy_texts(rownames(frame)),
    frame = npy_json(list(index = "", floats = I(which(has_fractions) - 1), texts = texts))
  )
  names <- c(names(frame), if (has_ids) rownames(frame), unlist(texts, use.names = FALSE))
  list(bytes = npz(arrays), options = list(filename = "R data frame", items = items), names = names)
}

# The numbers that a subset's rows keep count as names, unless a column may hold the ids.
has_row_names <- function(frame) {
  if (is.character(attr(frame, "row.names"))) {
    return(TRUE)
  }
  is_distinct_text <- vapply(frame, function(column) !is.numeric(column) && !anyDuplicated(column), NA)
  .row_names_info(frame) > 0 && !any(is_distinct_text) && !has_plain_ids(frame)
}

# Whether a column is named like an id, or the first one is text.
has_plain_ids <- function(frame) {
  is_named_id <- grepl("(^|[ _.])id$|^(sample|specimen|patient|subject)$", names(frame), ignore.case = TRUE)
  any(is_named_id) || is.character(frame[[1]])
}

# A named list of genes, in the GMT format.
encode_gene_sets <- function(sets) {
  if (!is.list(sets) || !rlang::is_named(sets) || any(grepl("[\t\r\n]", c(names(sets), unlist(sets))))) {
    refuse("Gene sets must be a named list of character vectors, without tabs or line breaks.")
  }
  genes <- vapply(sets, function(genes) paste(as_utf8(genes), collapse = "\t"), "")
  lines <- paste0(as_utf8(names(sets)), "\t\t", genes, "\n", collapse = "")
  list(bytes = charToRaw(lines), options = list(filename = "sets.gmt"))
}
