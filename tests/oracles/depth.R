# Writes depth.json: size factors of simulated counts, by DESeq2 and by edgeR. Run it in this folder.
set.seed(1)
means <- outer(exp(rnorm(120, 3, 2)), exp(rnorm(8, 0, 0.6)))
means[1:15, 1:3] <- means[1:15, 1:3] * 8
counts <- matrix(rnbinom(length(means), mu = means, size = 5), nrow(means))
answers <- list(
  counts = t(counts),
  median_ratio = DESeq2::estimateSizeFactorsForMatrix(counts),
  tmm = edgeR::calcNormFactors(counts, method = "TMM") * colSums(counts)
)
jsonlite::write_json(answers, "depth.json", digits = NA)
