needs_server()

latin1 <- iconv("Gr\u00f6\u00dfe", "UTF-8", "latin1")
odd_names <- c(
  "NA", "Inf", "007", "1e5", "a \"b\" 'c'", "tab\there", "two\nlines", " padded ", "back\\slash", "=1+1", "$(true)",
  "\u03b1\u6837\U0001f9ec", latin1, "a,b;c"
)

test_that("names come back as they were sent", {
  x <- planted(length(odd_names))
  colnames(x) <- odd_names
  frame <- data.frame(t(x), site = "north", check.names = FALSE)
  for (data in list(x, frame, stats::dist(t(x)))) {
    result <- run_job("cluster", dataset = data, k = 3)
    expect_identical(names(result$clusters), odd_names)
    expect_identical(as.data.frame(result)$id, odd_names)
  }
})

test_that("a matrix's features are all kept, whatever they are called", {
  x <- planted(features = 5)
  rownames(x) <- c("batch", "id", latin1, "Mean", "batch")
  expect_identical(upload_dataset(round(x))$first_features, c("batch", "id", latin1, "Mean", "batch (2)"))
})

test_that("names that are unusable are refused", {
  x <- planted()
  expect_identical(expect_code(consensus(x[, c(1:9, 2)]), "duplicate_ids")$ids, "s2")
  colnames(x)[3] <- NA
  expect_code(consensus(x), "missing_id")
  colnames(x)[3] <- "\xff"
  withr::with_locale(c(LC_CTYPE = "C"), expect_code(consensus(x), "unreadable_file"))
})

test_that("unmarked UTF-8 survives the C locale", {
  x <- planted(9)
  colnames(x)[1] <- rawToChar(charToRaw("\u03b1"))
  ids <- withr::with_locale(c(LC_CTYPE = "C"), run_job("cluster", dataset = x, k = 3)$ids)
  expect_identical(ids[1], "\u03b1")
})

test_that("numbers arrive bit for bit", {
  x <- planted() / 100
  x[1:4] <- c(1 + 2^-52, -pi * 1e200, NA, NaN)
  for (data in list(x, data.frame(t(x), site = "north"))) {
    facts <- upload_dataset(data)$facts
    expect_identical(facts[c("minimum", "maximum", "n_missing")], list(minimum = x[2], maximum = x[1], n_missing = 2L))
  }
  x[1] <- Inf
  expect_identical(expect_code(upload_dataset(x), "unreadable_file")$ids, "s1")
})

test_that("parameters arrive exactly", {
  share <- 0.7 + 2^-53
  result <- consensus(planted(), k = 3, resamples = 10, item_fraction = share, seed = 2^53, null_references = 0)
  expect_identical(result$provenance$parameters$item_fraction, share)
  expect_identical(result$provenance$seed, 2^53)
})
