# Errors and warnings, as conditions that carry the API's codes, and the checks of arguments that raise them.

# The condition for a problem document. Its first class is "consensa_" and the code.
problem_condition <- function(problem) {
  errorCondition(
    problem$detail,
    code = problem$code,
    status = problem$status,
    ids = as.character(problem$ids),
    features = as.character(problem$features),
    lines = as.integer(problem$lines),
    class = c(paste0("consensa_", problem$code), "consensa_error")
  )
}

# Raises an error that the package finds by itself. `...` are the parts of its message.
fail <- function(code, ..., ids = NULL) {
  stop(problem_condition(list(code = code, detail = paste0(...), status = NA_integer_, ids = ids)))
}

refuse <- function(...) {
  fail("invalid_parameter", ...)
}

warn <- function(...) {
  warning(warningCondition(paste0(...), class = "consensa_warning"))
}

# Names for a message.
listing <- function(names, most = 20) {
  shown <- encodeString(utils::head(names, most), quote = "'")
  paste(c(shown, if (length(names) > most) "..."), collapse = ", ")
}

is_string <- function(value) {
  is.character(value) && length(value) == 1 && !is.na(value)
}

check_choice <- function(value, choices, argument) {
  if (!is_string(value) || !value %in% choices) {
    refuse("`", argument, "` must be one of ", listing(choices, 100), ".")
  }
}

check_named <- function(arguments) {
  if (!is.list(arguments) || (length(arguments) > 0 && !rlang::is_dictionaryish(arguments))) {
    refuse("Each parameter needs a name of its own, as in `k = 2:6`.")
  }
}
