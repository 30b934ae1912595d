# Requests that survive a restart of the server. Each is safe to repeat, since a POST carries an idempotency key.

passing_statuses <- c(502, 503, 504)
retry_seconds <- 120

# The parsed answer to a request. `body` is sent as JSON.
api <- function(method, path, body = NULL, ...) {
  parse_bytes(api_bytes(method, path, if (!is.null(body)) to_json(body), "application/json", ...))
}

# The bytes of the answer. With `wait`, the server holds it for so many seconds, or until the work ends.
# With `to`, they go to that file instead.
api_bytes <- function(method, path, body = NULL, type = "application/octet-stream", wait = 0, retry = TRUE, to = NULL) {
  server <- current_server()
  request <- new_request(server, method, path, wait)
  if (!is.null(body)) {
    request <- httr2::req_body_raw(request, body, type)
  }
  deadline <- NULL
  pause <- 0.1
  repeat {
    answer <- exchange(server, request, to)
    if (is.raw(answer)) {
      return(answer)
    }
    deadline <- deadline %||% (Sys.time() + retry_seconds)
    # A server that has never answered may have a wrong address, and a private one does not come back.
    may_return <- all(retry, is.null(server$process), server$url %in% names(session$known))
    if (!may_return || !will_pass(answer) || Sys.time() > deadline) {
      stop(answer)
    }
    Sys.sleep(pause)
    pause <- min(2 * pause, 5)
  }
}

will_pass <- function(error) {
  error$code == "unreachable" || (error$status %in% passing_statuses && error$code != "schema_outdated")
}

new_request <- function(server, method, path, wait) {
  request <- httr2::request(paste0(server$url, path)) |>
    httr2::req_method(method) |>
    httr2::req_user_agent("consensa-r") |>
    httr2::req_error(is_error = function(response) FALSE) |>
    httr2::req_options(connecttimeout = 10, timeout = if (wait > 0) wait + 120 else 3600, followlocation = FALSE)
  if (grepl("^http://(127\\.0\\.0\\.1|localhost|\\[::1\\])([:/]|$)", server$url)) {
    request <- httr2::req_options(request, noproxy = "*")
  }
  if (nzchar(server$key)) {
    request <- httr2::req_auth_bearer_token(request, server$key)
  }
  if (wait > 0) {
    request <- httr2::req_headers(request, Prefer = paste0("wait=", wait))
  }
  if (method == "POST") {
    # Not from R's generator, which set.seed() would make repeat a key.
    request <- httr2::req_headers(request, `Idempotency-Key` = paste(openssl::rand_bytes(16), collapse = ""))
  }
  request
}

# One attempt. Gives the answer's bytes, or a condition.
exchange <- function(server, request, to) {
  response <- tryCatch(withr::with_preserve_seed(httr2::req_perform(request, to)), error = identity)
  if (inherits(response, "error")) {
    return(unreachable(server, conditionMessage(response)))
  }
  session$known[[server$url]] <- session$known[[server$url]] %||% list()
  status <- httr2::resp_status(response)
  if (status == 204 || (status == 200 && !is.null(to))) {
    raw()
  } else if (status < 300) {
    httr2::resp_body_raw(response)
  } else if (identical(httr2::resp_header(response, "Content-Type"), "application/problem+json")) {
    problem_condition(parse_bytes(httr2::resp_body_raw(response)))
  } else {
    detail <- paste0("The server answered ", status, ".")
    problem_condition(list(code = "unexpected_response", status = status, detail = detail))
  }
}

unreachable <- function(server, cause) {
  # This is how older versions of curl report Ctrl-C.
  if (grepl("aborted by an application callback", cause, fixed = TRUE)) {
    rlang::interrupt()
  }
  detail <- paste0("No answer from ", sub("//[^/]*@", "//", server$url), ": ", cause)
  problem_condition(list(code = "unreachable", status = NA_integer_, detail = detail))
}

# A request that tidies up, perhaps while an error is on its way. It is tried once, and its own failure is dropped.
tidy_up <- function(method, path) {
  tryCatch(api_bytes(method, path, if (method == "POST") raw(), retry = FALSE), consensa_error = function(error) NULL)
}

escape <- function(text) {
  curl::curl_escape(as_utf8(text))
}

# A query string in which a vector repeats its name.
query_string <- function(options) {
  options <- options[lengths(options) > 0]
  values <- lapply(options, function(value) if (is.list(value)) rawToChar(to_json(value)) else column_text(value))
  paste0("?", paste(escape(rep(names(values), lengths(values))), escape(unlist(values)), sep = "=", collapse = "&"))
}
