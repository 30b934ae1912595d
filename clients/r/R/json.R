# R's values as JSON and back, with every number and name exact.

# Text as UTF-8. Unmarked text that is valid UTF-8 is taken as such, as it must be in the C locale.
as_utf8 <- function(text) {
  text <- as.character(text)
  is_unmarked <- Encoding(text) %in% c("unknown", "bytes")
  Encoding(text[is_unmarked & validUTF8(text)]) <- "UTF-8"
  is_foreign <- is_unmarked & !validUTF8(text)
  converted <- enc2utf8(text)
  converted[is_foreign] <- iconv(text[is_foreign], "", "UTF-8")
  is_broken <- !is.na(text) & (is.na(converted) | !validUTF8(converted))
  if (any(is_broken)) {
    fail(
      "unreadable_file", "The encoding of ", listing(text[is_broken], 5), " is unknown. Declare it with `Encoding()`."
    )
  }
  converted
}

# The shortest of 15 and 17 digits that gives each number back. jsonlite and as.character() stop at 15.
number_text <- function(numbers) {
  text <- sprintf("%.15g", numbers)
  finite <- which(is.finite(numbers))
  parsed <- unlist(jsonlite::parse_json(paste0("[", paste(text[finite], collapse = ","), "]")))
  rounded <- finite[parsed != numbers[finite]]
  text[rounded] <- sprintf("%.17g", numbers[rounded])
  replace(text, is.na(numbers), NA)
}

# A column of any type as text, with NA where it is missing.
column_text <- function(column) {
  if (is.numeric(column) && !is.object(column)) number_text(as.double(column)) else as_utf8(column)
}

# The bytes of a value in JSON. A vector of one element is a scalar, unless it is wrapped in I().
to_json <- function(value) {
  text <- jsonlite::toJSON(json_ready(value), auto_unbox = TRUE, json_verbatim = TRUE, null = "null", na = "null")
  charToRaw(enc2utf8(as.character(text)))
}

json_ready <- function(value) {
  is_array <- inherits(value, "AsIs") || length(value) != 1
  if (is.list(value)) {
    if (!is.null(names(value))) {
      names(value) <- as_utf8(names(value))
    }
    lapply(value, json_ready)
  } else if (is.numeric(value)) {
    if (!all(is.finite(value))) {
      refuse("A parameter cannot be NA, NaN or infinite.")
    }
    numbers <- paste(number_text(as.double(value)), collapse = ",")
    structure(if (is_array) paste0("[", numbers, "]") else numbers, class = "json")
  } else if (is.character(value) || is.factor(value)) {
    if (is_array) I(as_utf8(value)) else as_utf8(value)
  } else {
    value
  }
}

parse_bytes <- function(bytes) {
  text <- rawToChar(bytes)
  Encoding(text) <- "UTF-8"
  jsonlite::parse_json(text)
}

# Parsed JSON with its arrays as vectors and its records as data frames.
# jsonlite's own simplification would take the ids "NA" and "Inf" for numbers.
simplify <- function(value) {
  if (!is.list(value)) {
    value
  } else if (!is.null(names(value))) {
    lapply(value, simplify)
  } else if (length(value) == 0) {
    character()
  } else if (!any(vapply(value, is.list, NA))) {
    value[lengths(value) == 0] <- NA
    unlist(value)
  } else if (are_records(value)) {
    fields <- stats::setNames(nm = names(value[[1]]))
    list2DF(lapply(fields, function(field) simplify_column(lapply(value, `[[`, field))))
  } else {
    lapply(value, simplify)
  }
}

are_records <- function(values) {
  fields <- names(values[[1]])
  length(fields) > 0 && all(vapply(values, function(value) identical(names(value), fields), NA))
}

simplify_column <- function(cells) {
  if (any(vapply(cells, is.list, NA))) lapply(cells, simplify) else simplify(cells)
}
