needs_server()
x <- planted()

test_that("a job builds on results, frames and lists", {
  clustered <- run_job("cluster", dataset = x, k = 3, algorithm = "kmeans", tags = "one", preprocess = list())
  clinical <- data.frame(type = rep_len(c("a", "b", "c"), 36), code = 1:2, row.names = colnames(x))[36:1, ]
  described <- suppressWarnings(run_job(
    "characterize",
    job = clustered, annotations = clinical, categorical_columns = "code", gene_sets = list(some = rownames(x)[1:15])
  ))
  expect_s3_class(described, "consensa_characterize")
  expect_output(print(described), "type")
  expect_length(described$provenance$parameters$gene_sets, 1)
})

test_that("every kind's example keeps its shape on the way through R", {
  for (kind in api("GET", "/v1/kinds")) {
    body <- request_body(kind$name, simplify(kind$example))
    expect_equal(parse_bytes(to_json(body)), c(list(kind = kind$name), kind$example))
  }
})

test_that("a file is uploaded with its options", {
  path <- file.path(withr::local_tempdir(), "a b&c=$(d).csv")
  utils::write.csv(t(x), path)
  dataset <- upload_dataset(path, annotation_columns = c("g1", "g2"))
  expect_identical(dataset[c("filename", "annotations")], list(filename = basename(path), annotations = c("g1", "g2")))
  expect_output(print(dataset), "36 ")
  expect_planted(run_job("cluster", dataset = path, k = 3)$clusters)
  expect_code(consensus("absent.csv"), "file_not_found")
  expect_code(consensus(dataset, items = "rows"), "invalid_parameter")
})

test_that("a batch keeps its order and names, and a failure stops no other job", {
  entries <- list(two = list(k = 2), bad = list(k = 99), other = list(kind = "consensus", k = 3, resamples = 10))
  expect_warning(results <- run_job("cluster", dataset = x, .batch = entries), "1 of 3", class = "consensa_warning")
  expect_named(results, names(entries))
  expect_identical(max(results$two$clusters), 2L)
  expect_identical(results$bad$code, "k_too_large")
  expect_s3_class(results$other, "consensa_consensus")
  expect_s3_class(run_job("compare", jobs = results[-2]), "consensa_compare")
})

test_that("errors are conditions with the API's codes", {
  expect_identical(expect_code(consensus(x, k = 99), "k_too_large")$status, 422L)
  expect_match(conditionMessage(expect_code(consensus(x, resample = 5), "invalid_parameter")), "resample")
  expect_code(consensus(x, 3), "invalid_parameter")
  expect_code(consensus(x, k = NA), "invalid_parameter")
  expect_code(consensus(1:9), "invalid_parameter")
  expect_code(consensus(matrix("a", 9, 9)), "invalid_parameter")
  expect_code(run_job("nothing"), "invalid_parameter")
  x[, 2] <- 1
  expect_identical(expect_code(consensus(x, metric = "pearson"), "constant_items")$ids, "s2")
})

test_that("a job's warnings are raised", {
  rownames(x)[2] <- "g1"
  expect_warning(run_job("cluster", dataset = x, k = 3), "duplicates", class = "consensa_warning")
})

test_that("R's random numbers are left alone, and make no request look like an earlier one", {
  withr::local_seed(1)
  before <- .Random.seed
  expect_false(upload_dataset(x)$id == upload_dataset(x)$id)
  expect_identical(.Random.seed, before)
})

test_that("an interrupt cancels the job", {
  skip_on_os("windows")
  server <- current_server()
  tag <- basename(tempfile())
  code <- sprintf(
    "tryCatch(consensa::consensus('wine', k = 2:40, algorithm = 'nmf', resamples = 1e4, tags = '%s'),
              interrupt = function(condition) writeLines('interrupted'))",
    tag
  )
  process <- local_r(code, c(CONSENSA_URL = server$url, CONSENSA_API_KEY = server$key))
  state <- function() unlist(lapply(api("GET", paste0("/v1/jobs?tag=", tag))$items, `[[`, "state"))
  wait_until(function() identical(state(), "running") || !process$is_alive())
  process$interrupt()
  expect_identical(first_line(process), "interrupted")
  wait_until(function() state() != "running")
  expect_identical(state(), "cancelled")
})
