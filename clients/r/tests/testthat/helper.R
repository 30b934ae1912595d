# The tests use the server at CONSENSA_URL or, without one, a private server.

needs_command <- function() {
  skip_if(inherits(try(find_command(), silent = TRUE), "try-error"), "The consensa command is not installed")
}

needs_server <- function() {
  if (!nzchar(Sys.getenv("CONSENSA_URL"))) needs_command()
}

# Samples in columns, whose true clusters are 1, 2, 3, 1, 2, 3, ...
planted <- function(samples = 36, features = 30, separation = 2) {
  withr::local_seed(1)
  centres <- matrix(stats::rnorm(features * 3, sd = separation), features)
  x <- centres[, rep_len(1:3, samples)] + stats::rnorm(features * samples)
  dimnames(x) <- list(paste0("g", seq_len(features)), paste0("s", seq_len(samples)))
  x
}

expect_planted <- function(clusters) {
  expect_equal(match(clusters, unique(clusters)), rep_len(1:3, length(clusters)))
}

expect_code <- function(call, code) {
  error <- expect_error(call, class = paste0("consensa_", code))
  expect_s3_class(error, "consensa_error")
  expect_identical(error$code, code)
  invisible(error)
}

wait_until <- function(condition, seconds = 120) {
  deadline <- Sys.time() + seconds
  while (!condition()) {
    if (Sys.time() > deadline) stop("Not so after ", seconds, " s")
    Sys.sleep(0.05)
  }
}

# Another R process that runs `code` with this package, and is killed when the test ends.
local_r <- function(code, variables = character(), frame = parent.frame()) {
  libraries <- paste(.libPaths(), collapse = .Platform$path.sep)
  process <- processx::process$new(
    file.path(R.home("bin"), "Rscript"), c("-e", code),
    stdout = "|", stderr = "|", env = c("current", R_LIBS = libraries, R_TESTS = "", variables)
  )
  withr::defer(process$kill(), frame)
  process
}

first_line <- function(process) {
  lines <- character()
  wait_until(function() {
    lines <<- process$read_output_lines(1)
    length(lines) > 0 || !process$is_incomplete_output()
  })
  if (length(lines) == 0) stop(process$read_all_error())
  lines
}
