# The answers of clusGap, pvclust and survival, with their inputs:  Rscript validity.R > validity.json
library(cluster)
library(pvclust)
library(survival)
library(jsonlite)
set.seed(1)
planted <- function(n, p, k, apart) round(matrix(rnorm(k * p, sd = apart), k)[rep_len(1:k, n), ] + rnorm(n * p), 2)

gap <- function(x, metric, linkage) {
  method <- if (linkage == "ward") "ward.D2" else linkage
  cut <- function(x, k) list(cluster = cutree(hclust(dist(x, metric), method), k))
  table <- clusGap(x, cut, 5, B = 4000, d.power = 2, verbose = FALSE)$Tab
  list(points = x, metric = metric, linkage = linkage, gap = table[, "gap"], se = table[, "SE.sim"],
       one_standard_error = maxSE(table[, "gap"], table[, "SE.sim"], "Tibs2001SEmax"))
}

support <- function(x, metric) {
  fit <- pvclust(t(x), "average", if (metric == "pearson") "correlation" else metric, nboot = 10000, quiet = TRUE)
  list(points = x, metric = metric, heights = fit$hclust$height, scales = fit$r, counts = unname(as.matrix(fit$count)),
       au = fit$edges$au, bp = fit$edges$bp, au_se = fit$edges$se.au)
}

survival <- function(group, time, event) {
  test <- survdiff(Surv(time, event) ~ group)
  fit <- survfit(Surv(time, event) ~ group)
  list(group = group, time = time, event = event, statistic = test$chisq, p_value = test$pvalue, expected = test$exp,
       survival = fit$surv, at_risk = fit$n.risk, medians = unname(summary(fit)$table[, "median"]))
}

wide <- planted(10, 60, 3, 0.45)
group <- rep(0:2, 20)
cat(toJSON(digits = 10, auto_unbox = TRUE, na = "null", list(
  versions = sapply(c("cluster", "pvclust", "survival"), function(name) format(packageVersion(name)), simplify = FALSE),
  gap = list(gap(planted(30, 4, 3, 3), "euclidean", "ward"), gap(planted(15, 20, 2, 0.3), "manhattan", "average")),
  support = lapply(c("pearson", "euclidean", "manhattan"), support, x = wide),
  survival = list(
    survival(group, ceiling(rexp(60, 0.1 * (1 + group))), rbinom(60, 1, 0.7)),
    survival(rep(0:2, each = 4), c(2, 3, 4, 5, 3, 3, 8, 9, 1, 1, 1, 1), c(1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0))
  )
)), "\n")
