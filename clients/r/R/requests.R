# A job's request from R's arguments. The kind's schema says which are datasets, which jobs, and which lists.

# The schemas of a kind's parameters, by name.
parameter_schemas <- function(kind) {
  url <- current_server()$url
  if (is.null(session$known[[url]]$kinds)) {
    kinds <- api("GET", "/v1/kinds")
    schemas <- lapply(kinds, function(kind) kind$parameters$properties)
    session$known[[url]]$kinds <- stats::setNames(schemas, vapply(kinds, `[[`, "", "name"))
  }
  check_choice(kind, names(session$known[[url]]$kinds), "kind")
  session$known[[url]]$kinds[[kind]]
}

# The parameters without those that are NULL, and with each one's data uploaded.
with_uploads <- function(kind, parameters) {
  schemas <- parameter_schemas(kind)
  parameters <- Filter(Negate(is.null), parameters)
  for (name in names(parameters)) {
    types <- unlist(schemas[[name]][["x-dataset-types"]])
    value <- parameters[[name]]
    if (length(types) > 0 && any(c("array", "object") %in% json_types(schemas[[name]]))) {
      parameters[[name]] <- lapply(as_several(value), as_dataset, types)
    } else if (length(types) > 0) {
      parameters[[name]] <- as_dataset(value, types)
    }
  }
  parameters
}

# A dataset, or the text that names one: an id or a built-in sample. `types` are those that the parameter takes.
as_dataset <- function(x, types, ...) {
  is_name <- is_string(x) && grepl("^[[:alnum:]_-]+$", x) && !utils::file_test("-f", x)
  if (!is_name && !inherits(x, "consensa_dataset")) {
    return(upload_dataset(x, type = if (length(types) == 1) types, ...))
  }
  if (length(c(...)) > 0) {
    refuse("`items` and `assay` say how to read data, and this dataset has been read already.")
  }
  x
}

as_several <- function(value) {
  if (is.object(value) || is.array(value)) list(value) else as.list(value)
}

json_types <- function(schema) {
  options <- c(list(schema), schema[["anyOf"]])
  unlist(lapply(options, function(option) if (is.null(option[["$ref"]])) option[["type"]] else "object"))
}

request_body <- function(kind, parameters) {
  schemas <- c(parameter_schemas(kind), list(tags = list(type = "array")))
  shaped <- Map(function(value, name) shape(as_ids(value), schemas[[name]]), parameters, names(parameters))
  c(list(kind = kind), shaped)
}

# Datasets and results become their ids.
as_ids <- function(value) {
  if (inherits(value, "consensa_dataset")) {
    value$id
  } else if (inherits(value, "consensa_result")) {
    value$provenance$job
  } else if (is.list(value)) {
    lapply(value, as_ids)
  } else if (is.null(value) || (is.atomic(value) && !anyNA(value))) {
    value
  } else {
    refuse("A parameter must be text, a number, TRUE or FALSE, or a list of these, and not NA.")
  }
}

# R has no scalars, and names on any vector, so the schema decides between a scalar, an array and an object.
shape <- function(value, schema) {
  types <- setdiff(json_types(schema), "null")
  if ("object" %in% types && (!is.null(names(value)) || length(value) == 0)) {
    stats::setNames(as.list(value), as.character(names(value)))
  } else if (identical(types, "array")) {
    I(unname(value))
  } else {
    value
  }
}

# The names that the server trimmed in any dataset or result among the parameters.
padded_among <- function(value) {
  if (is.object(value)) attr(value, "padded") else if (is.list(value)) unlist(lapply(unname(value), padded_among))
}
