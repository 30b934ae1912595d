needs_server()
x <- planted(42)
result <- consensus(x[, 1:36])

test_that("a matrix gives its verdict, in every method", {
  expect_identical(result[c("k", "evidence")], list(k = 3L, evidence = "distinct"))
  expect_named(result$clusters, colnames(x)[1:36])
  expect_planted(result$clusters)
  expect_output(print(result), "36 samples [(]columns[)].*3 distinct clusters")
  expect_output(print(summary(result)), "jaccard.*p_value")
  expect_identical(summary(result)$clusters$size, c(12L, 12L, 12L))
  frame <- as.data.frame(result)
  expect_equal(frame, job_table(result)[names(frame)])
})

test_that("new samples are matched by their features' names", {
  placed <- predict(result, x[30:1, 37:42])
  expect_identical(placed$id, colnames(x)[37:42])
  expect_identical(placed$cluster, unname(result$clusters[1:6]))
  expect_identical(predict(result, x[, 38, drop = FALSE])$cluster, result$clusters[[2]])
  expect_lte(max(predict(result, x[, 37:42], k = 2)$cluster), 2)
  expect_identical(predict(result)$cluster, unname(result$clusters))
})

test_that("samples in rows keep their row numbers, and new ones lie the same way", {
  frame <- data.frame(t(x), row.names = NULL)
  by_rows <- consensus(frame[7:42, ], k = 3, resamples = 20, items = "rows")
  expect_named(by_rows$clusters, as.character(7:42))
  expect_identical(predict(by_rows, t(x[, 1:3]))$cluster, unname(by_rows$clusters[1:3]))
})

test_that("one new sample may be a vector", {
  expect_identical(predict(result, x[30:1, 38])$cluster, result$clusters[[2]])
})

test_that("new rows of a frame with text lie the same way, and keep their row numbers however few they are", {
  frame <- data.frame(t(x), type = rep_len(c("a", "b", "c"), 42), row.names = NULL)
  clustered <- run_job("cluster", dataset = frame[7:42, ], k = 3)
  expected <- data.frame(id = c("4", "5"), cluster = unname(clustered$clusters[1:2]))
  expect_identical(predict(clustered, frame[4:5, ])[names(expected)], expected)
  expect_identical(predict(clustered, frame[4:5, 1:30])[names(expected)], expected)
  expect_identical(predict(clustered, x[, 4])$cluster, expected$cluster[1])
  expect_identical(predict(clustered, data.frame(sample_id = c("p", "q"), frame[4:5, ]))$id, c("p", "q"))
})

test_that("figures are drawn, and files saved", {
  path <- withr::local_tempfile()
  withr::with_png(path, plot(result))
  expect_gt(length(unique(as.vector(png::readPNG(path, native = TRUE)))), 10)
  expect_code(plot(result, "nothing"), "invalid_parameter")
  expect_code(plot(result, k = 99), "invalid_parameter")
  expect_match(expect_code(save_file(result, "mine.html"), "invalid_parameter")$message, "give `path`")
  expect_match(readLines(save_file(result, "tree_k3.nwk", path)), "s36")
})

test_that("noise has one cluster", {
  noise <- consensus(planted(separation = 0), k = 2:3)
  expect_identical(noise[c("k", "evidence")], list(k = 1L, evidence = "none"))
  expect_true(all(as.data.frame(noise)$cluster == 1))
  expect_output(print(summary(noise)), "p_value")
})

test_that("every form of the same data gives the same result", {
  skip_if_not_installed("SummarizedExperiment")
  quick <- function(...) consensus(..., k = 2:3, resamples = 20, null_references = 0)[c("clusters", "by_k")]
  expected <- quick(x)
  expect_identical(quick(as.data.frame(x)), expected)
  expect_identical(quick(data.frame(gene = rownames(x), x, row.names = NULL)), expected)
  expect_identical(quick(t(x), items = "rows"), expected)
  labelled <- data.frame(sample_id = colnames(x), t(x), batch = c(1, 2), row.names = NULL)
  expect_warning(expect_identical(quick(labelled), expected), "'batch' were read as annotations")
  expect_identical(quick(Matrix::Matrix(x, sparse = TRUE)), expected)
  expect_identical(quick(Biobase::ExpressionSet(x)), expected)
  experiment <- SummarizedExperiment::SummarizedExperiment(
    list(other = x[, 1] + 0 * x, wanted = x),
    colData = data.frame(truth = factor(rep_len(c("a", "b", "c"), 42)), row.names = colnames(x))
  )
  expect_identical(quick(experiment, assay = "wanted"), expected)
  expect_identical(upload_dataset(experiment)$annotations, "truth")
  expect_code(quick(experiment, assay = "absent"), "invalid_parameter")
  expect_planted(quick(stats::dist(t(x)))$clusters)
  expect_planted(quick(list(first = x[1:15, ], second = x[16:30, ]))$clusters)
})
