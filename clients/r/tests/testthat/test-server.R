test_that("a missing command is explained", {
  withr::local_envvar(CONSENSA_COMMAND = "")
  withr::local_path(withr::local_tempdir(), action = "replace")
  expect_match(conditionMessage(expect_code(find_command(), "command_not_found")), "pip install")
})

test_that("a command that fails shows what it said", {
  skip_on_os("windows")
  command <- file.path(withr::local_tempdir(), "a $(command)")
  writeLines(c("#!/bin/sh", "echo no such command: $1 >&2"), command)
  Sys.chmod(command, "700")
  withr::local_envvar(CONSENSA_COMMAND = command)
  expect_match(conditionMessage(expect_code(start_server(), "server_failed")), "no such command: private")
})

test_that("a wrong key is refused, and never shown", {
  needs_server()
  withr::local_envvar(CONSENSA_URL = current_server()$url, CONSENSA_API_KEY = "not-the-key")
  error <- tryCatch(upload_dataset(planted()), error = identity)
  expect_identical(error$code, "key_invalid")
  expect_length(grepRaw("not-the-key", serialize(error, NULL)), 0)
})

test_that("a POST is repeated under its key while the server restarts", {
  withr::local_envvar(CONSENSA_URL = "http://127.0.0.1:1", CONSENSA_API_KEY = "")
  statuses <- c(503, 502, 204, 504, 204, 500)
  keys <- character()
  withr::local_options(httr2_mock = function(req) {
    keys <<- c(keys, req$headers[["Idempotency-Key"]])
    httr2::response(statuses[length(keys)])
  })
  expect_identical(api_bytes("POST", "/v1/jobs", as.raw(1)), raw())
  expect_identical(api_bytes("POST", "/v1/jobs", as.raw(1)), raw())
  expect_code(api_bytes("POST", "/v1/jobs", as.raw(1)), "unexpected_response")
  expect_identical(match(keys, unique(keys)), c(1L, 1L, 1L, 2L, 2L, 3L))
})

test_that("the private server needs its key, and ends when R is killed", {
  needs_command()
  code <- "server <- consensa:::current_server(); cat(server$url, server$process$get_pid(), '\n'); Sys.sleep(600)"
  process <- local_r(code, c(CONSENSA_URL = "", CONSENSA_DATA_DIR = withr::local_tempdir()))
  words <- strsplit(first_line(process), " ")[[1]]
  expect_match(words[1], "^http://127[.]0[.]0[.]1:")
  withr::local_envvar(CONSENSA_URL = words[1], CONSENSA_API_KEY = "")
  expect_code(upload_dataset(planted()), "key_required")
  server <- ps::ps_handle(as.integer(words[2]))
  family <- c(list(server), ps::ps_children(server))
  has_ended <- function(member) tryCatch(ps::ps_status(member) == "zombie", error = function(error) TRUE)
  process$kill()
  wait_until(function() all(vapply(family, has_ended, NA)))
  expect_true(has_ended(server))
})

test_that("a result outlives its private server, which forks share", {
  needs_command()
  skip_on_os("windows")
  withr::local_envvar(CONSENSA_URL = "", CONSENSA_DATA_DIR = withr::local_tempdir())
  stop_server()
  withr::defer(stop_server())
  withr::local_seed(1)
  before <- .Random.seed
  result <- run_job("cluster", dataset = planted(), k = 3)
  expect_identical(.Random.seed, before)
  first <- current_server()
  expect_length(grepRaw(first$key, serialize(result, NULL), fixed = TRUE), 0)
  expect_identical(unlist(parallel::mclapply(1:2, function(i) current_server()$url, mc.cores = 2)), rep(first$url, 2))
  stop_server()
  expect_identical(first$process$get_exit_status(), 0L)
  expect_planted(predict(result, planted())$cluster)
})
