# Writes study.json: sva's ComBat, daisy's Gower distance and Brunet's NMF on simulated tables. Run it in this folder.
set.seed(1)
batch <- rep(c("a", "b", "c"), c(9, 5, 2))
effects <- matrix(rnorm(30 * 3), 30)[, factor(batch)]
spreads <- matrix(exp(rnorm(30 * 3, 0, 0.4)), 30)[, factor(batch)]
expression <- round(8 + effects + spreads * matrix(rnorm(30 * 16), 30), 3)
with_gaps <- expression
with_gaps[cbind(c(1, 4, 4, 20), c(2, 3, 11, 12))] <- NA

stages <- c("I", "II", "III", "IV")
clinical <- data.frame(
  age = round(rnorm(14, 60, 10)),
  dose = 5,
  histology = factor(sample(c("ductal", "lobular", "mixed"), 14, TRUE)),
  er = factor(sample(c("pos", "neg"), 14, TRUE)),
  stage = ordered(c(stages, sample(stages, 10, TRUE)), stages),
  pain = ordered(sample(c("ache", "burn", "agony"), 14, TRUE), c("ache", "burn", "sting", "agony"))
)
incomplete <- clinical
incomplete$age[2] <- NA
incomplete$histology[c(2, 5)] <- NA
incomplete$stage[9] <- NA

counts <- matrix(rpois(60 * 15, matrix(rexp(60 * 3)^2, 60) %*% matrix(rexp(3 * 15)^2, 3) + 1), 60)
suppressMessages(library(NMF))
fit <- nmf(counts, 3, "brunet", nrun = 10, seed = 1, .options = "-p")
runs <- lapply(1:8, function(seed) nmf(counts, 6, "brunet", seed = seed))
agreement <- Reduce("+", lapply(runs, connectivity)) / length(runs)

answers <- list(
  combat = list(
    batch = batch, values = t(expression), corrected = t(sva::ComBat(expression, batch)),
    with_gaps = t(with_gaps), corrected_with_gaps = t(sva::ComBat(with_gaps, batch))
  ),
  gower = list(
    complete = clinical, distances = unname(as.matrix(cluster::daisy(clinical, "gower"))),
    incomplete = incomplete, incomplete_distances = unname(as.matrix(cluster::daisy(incomplete, "gower")))
  ),
  nmf = list(
    values = t(counts), divergence = deviance(fit), basis = t(basis(fit)), scores = featureScore(fit),
    labels = t(sapply(runs, function(run) as.integer(predict(run)))),
    cophenetic = cophcor(agreement), dispersion = dispersion(agreement)
  )
)
jsonlite::write_json(answers, "study.json", digits = 10, na = "null", auto_unbox = TRUE)
