# Which server to use: the one at CONSENSA_URL, or else a private one that ends with R.

# `private` is the private server, if one was started, and `known` what was learnt of each server, by its address.
session <- new.env(parent = emptyenv())

startup_seconds <- 300
shutdown_seconds <- 15

.onLoad <- function(...) { # nolint: object_name_linter.
  reg.finalizer(session, function(session) stop_server(), onexit = TRUE)
}

.onUnload <- function(...) { # nolint: object_name_linter.
  stop_server()
}

# A list of the server's `url` and `key`.
current_server <- function() {
  url <- trimws(Sys.getenv("CONSENSA_URL"))
  if (nzchar(url)) {
    return(list(url = sub("/+$", "", url), key = trimws(Sys.getenv("CONSENSA_API_KEY"))))
  }
  if (is.null(session$private) || (owns_server() && !session$private$process$is_alive())) {
    session$private <- start_server()
  }
  session$private
}

# False in a fork, as of parallel::mclapply(), which shares its parent's server and must leave it running.
owns_server <- function() {
  identical(session$private$owner, Sys.getpid())
}

# The server stops when its input closes, which the system sees to even if R is killed.
start_server <- function() {
  command <- find_command()
  log <- tempfile("consensa-server-", fileext = ".log")
  process <- withr::with_preserve_seed(withr::with_envvar(
    c(LD_LIBRARY_PATH = users_library_path()),
    processx::process$new(command, "private", stdin = "|", stdout = "|", stderr = log, cleanup = FALSE)
  ))
  greeting <- character()
  on.exit(if (length(greeting) == 0) process$kill())
  deadline <- Sys.time() + startup_seconds
  while (length(greeting) == 0 && process$is_incomplete_output() && Sys.time() < deadline) {
    process$poll_io(200)
    greeting <- grep('^[{]"url"', process$read_output_lines(), value = TRUE)
  }
  if (length(greeting) == 0) {
    process$wait(1000)
    fail(
      "server_failed", "The private server did not start. It needs ", command, " to be version 0.3.0 or later.\n",
      paste(utils::tail(readLines(log, warn = FALSE), 10), collapse = "\n")
    )
  }
  c(jsonlite::parse_json(greeting[1]), list(process = process, owner = Sys.getpid()))
}

# LD_LIBRARY_PATH without what R added to it, or NA. With the system's folders first, a Python from pyenv
# would load the system's libpython.
users_library_path <- function() {
  folders <- strsplit(Sys.getenv("LD_LIBRARY_PATH"), ":", fixed = TRUE)[[1]]
  script <- file.path(R.home("etc"), "ldpaths")
  if (file.exists(script)) {
    added <- processx::run("/bin/sh", c("-c", 'LD_LIBRARY_PATH=; . "$0"; printf %s "$LD_LIBRARY_PATH"', script))$stdout
    folders <- setdiff(folders, strsplit(added, ":", fixed = TRUE)[[1]])
  }
  if (length(folders) > 0) paste(folders, collapse = ":") else NA
}

find_command <- function() {
  named <- Sys.getenv("CONSENSA_COMMAND")
  command <- if (nzchar(named)) path.expand(named) else unname(Sys.which("consensa"))
  if (!utils::file_test("-f", command)) {
    fail(
      "command_not_found",
      if (nzchar(named)) "CONSENSA_COMMAND names no file: " else "The `consensa` command is not on the PATH", named,
      ".\nTo install it, with Python 3.11 or later, run this in a clone of Consensa's repository:\n",
      "  python3 -m venv ~/consensa && ~/consensa/bin/pip install .\n",
      "Then put CONSENSA_COMMAND=~/consensa/bin/consensa in ~/.Renviron, and restart R.\n",
      "To use your lab's server instead, set CONSENSA_URL and CONSENSA_API_KEY."
    )
  }
  normalizePath(command)
}

stop_server <- function() {
  if (owns_server()) {
    process <- session$private$process
    session$private <- NULL
    close(process$get_input_connection())
    process$wait(1000 * shutdown_seconds)
    process$kill()
  }
  invisible()
}
