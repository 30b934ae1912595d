# The plots of ConsensusClusterPlus() and calcICL(), in the order that its vignette describes.

most_heatmap_rows <- 1000

distinct_colours <- function(count) {
  usual <- unname(grDevices::palette.colors(10, "Tableau 10"))
  c(usual, grDevices::hcl.colors(max(count - 10, 1), "Dark 3"))[seq_len(count)]
}

# For each k, its clusters' colours. The cuts of the same samples pass each colour on to the largest overlap.
cluster_colours <- function(classes) {
  numbers <- list(seq_len(max(classes[[1]])))
  for (step in seq_along(classes)[-1]) {
    overlaps <- unclass(table(classes[[step]], classes[[step - 1]]))
    inherited <- rep(NA_integer_, nrow(overlaps))
    while (any(overlaps > 0)) {
      largest <- arrayInd(which.max(overlaps), dim(overlaps))
      inherited[largest[1]] <- numbers[[step - 1]][largest[2]]
      overlaps[largest[1], ] <- 0
      overlaps[, largest[2]] <- 0
    }
    is_new <- is.na(inherited)
    inherited[is_new] <- max(unlist(numbers)) + seq_len(sum(is_new))
    numbers[[step]] <- inherited
  }
  palette <- distinct_colours(max(unlist(numbers)))
  lapply(numbers, function(numbers) palette[numbers])
}

new_page <- function(xlim, ylim, main, ...) {
  graphics::plot.new()
  graphics::plot.window(xlim, ylim, xaxs = "i", yaxs = "i")
  graphics::title(main, ...)
}

draw_consensus <- function(results, palette) {
  palette <- palette %||% grDevices::colorRampPalette(c("white", "#08306B"))(101)
  withr::local_par(mar = c(4.5, 4.5, 3, 1), las = 1)
  draw_scale(palette)
  for (k in seq(2, length(results))) {
    draw_heatmap(results[[k]], k, palette)
  }
  cdfs <- vapply(results[-1], function(result) consensus_cdf(result$consensusMatrix), numeric(100))
  draw_cdfs(cdfs)
  draw_delta_area(colMeans(cdfs))
  draw_tracking(results[[1]][, results[[length(results)]]$consensusTree$order, drop = FALSE])
}

draw_scale <- function(palette) {
  new_page(c(0, 1), c(-1, 2), "Colours of the consensus matrices", xlab = "Consensus")
  graphics::rasterImage(matrix(palette, 1), 0, 0, 1, 1, interpolate = FALSE)
  graphics::rect(0, 0, 1, 1, xpd = TRUE)
  graphics::axis(1, pos = 0)
}

# The matrix fills the unit square. The clusters' colours lie above it, and the tree above those.
draw_heatmap <- function(result, k, palette) {
  withr::local_par(mar = c(1, 1, 3, 1))
  new_page(c(0, 1.2), c(0, 1.25), paste("Consensus matrix, k =", k))
  order <- result$consensusTree$order
  shown <- order[round(seq(1, length(order), length.out = min(length(order), most_heatmap_rows)))]
  graphics::rasterImage(shaded(result$consensusMatrix[shown, shown], palette), 0, 0, 1, 1, interpolate = FALSE)
  graphics::rect(0, 0, 1, 1, border = "grey60", xpd = TRUE)
  graphics::rasterImage(matrix(result$clrs[[1]][shown], 1), 0, 1.01, 1, 1.04, interpolate = FALSE)
  draw_tree(result$consensusTree, 1.05, 1.24)
  graphics::legend(1.02, 1, seq_len(k), fill = result$clrs[[3]], title = "Cluster", bty = "n", cex = min(1, 20 / k))
}

# A symmetric matrix of shares as an image of packed colours, which is many times quicker than one of their names.
shaded <- function(shares, palette) {
  channels <- rbind(grDevices::col2rgb(palette), alpha = 255)
  packed <- readBin(as.raw(channels), "integer", length(palette), endian = "little")
  pixels <- packed[shares * (length(palette) - 1e-9) + 1]
  structure(pixels, dim = dim(shares), class = "nativeRaster", channels = 4L)
}

draw_tree <- function(tree, bottom, top) {
  n <- length(tree$order)
  # Nodes are the leaves and then the merges.
  children <- ifelse(tree$merge < 0, -tree$merge, n + tree$merge)
  x <- c((order(tree$order) - 0.5) / n, numeric(n - 1))
  for (merge in seq_len(n - 1)) {
    x[n + merge] <- sum(x[children[merge, ]]) / 2
  }
  y <- bottom + (top - bottom) * c(numeric(n), pmax(tree$height, 0)) / max(tree$height, 1e-9)
  heights <- y[-seq_len(n)]
  graphics::segments(x[children], y[children], x[children], c(heights, heights))
  graphics::segments(x[children[, 1]], heights, x[children[, 2]], heights)
}

# The share of the distinct pairs with a consensus up to 0.01, 0.02, ... 1.
consensus_cdf <- function(consensus) {
  histogram <- function(shares) tabulate(shares * (100 - 1e-9) + 1, 100)
  counts <- histogram(consensus) - histogram(diag(consensus))
  cumsum(counts) / sum(counts)
}

draw_cdfs <- function(cdfs) {
  colours <- distinct_colours(ncol(cdfs))
  graphics::matplot(
    seq_len(100) / 100, cdfs, type = "l", lty = 1, lwd = 2, col = colours, xlim = c(0, 1), ylim = c(0, 1),
    main = "Consensus CDF", xlab = "Consensus", ylab = "Share of pairs"
  )
  columns <- ceiling(ncol(cdfs) / 5)
  graphics::legend("bottomright", legend = seq_along(colours) + 1, fill = colours, title = "k", ncol = columns)
}

draw_delta_area <- function(areas) {
  ks <- seq_along(areas) + 1
  graphics::plot(
    ks, c(areas[1], diff(areas) / areas[-length(areas)]), type = "b", xaxt = "n",
    main = "Delta area", xlab = "k", ylab = "Relative change in the area under the CDF"
  )
  graphics::axis(1, ks)
}

draw_tracking <- function(colours) {
  max_k <- nrow(colours) + 1
  new_page(c(0, 1), c(-max_k - 0.5, -1.5), "Tracking plot", xlab = "Samples", ylab = "k")
  graphics::rasterImage(colours, 0, -max_k - 0.5, 1, -1.5, interpolate = FALSE)
  graphics::axis(2, -seq(2, max_k), seq(2, max_k), tick = FALSE)
  graphics::axis(1, (seq_len(ncol(colours)) - 0.5) / ncol(colours), labels = FALSE, lwd = 0, lwd.ticks = 0.5)
}

# The item consensus at three k to a page, and then the cluster consensus on a page of its own.
draw_icl <- function(results, means, ids) {
  colours <- cluster_colours(lapply(results[-1], `[[`, "consensusClass"))
  withr::local_par(mfrow = c(3, 1), mar = c(4, 4, 3, 1), las = 1)
  for (step in seq_along(means)) {
    draw_item_consensus(results[[step + 1]], means[[step]]$items, colours[[step]], ids)
  }
  graphics::par(mfrow = c(1, 1))
  draw_cluster_consensus(lapply(means, `[[`, "clusters"), colours)
}

# A stacked bar for each sample, with its largest part on top, and above that a star in its own cluster's colour.
draw_item_consensus <- function(result, means, colours, ids) {
  order <- result$consensusTree$order
  means <- t(replace(means, is.na(means), 0)[order, ])
  ascending <- order(col(means), means)
  tops <- apply(matrix(means[ascending], nrow(means)), 2, cumsum)
  star_height <- 1.08 * max(tops, 1)
  new_page(c(0.5, length(ids) + 0.5), c(0, 1.05 * star_height), paste("Item consensus, k =", nrow(means)))
  fills <- colours[row(means)[ascending]]
  graphics::rect(col(tops) - 0.5, tops - means[ascending], col(tops) + 0.5, tops, col = fills, border = NA)
  graphics::text(seq_along(ids), star_height, "*", col = colours[result$consensusClass[order]])
  # A device's fonts may lack the letters of a name, which is no reason to warn.
  suppressWarnings(graphics::axis(1, seq_along(ids), ids[order], tick = FALSE, las = 2, cex.axis = 0.7, line = -0.8))
  graphics::axis(2)
}

draw_cluster_consensus <- function(means, colours) {
  starts_group <- sequence(lengths(means)) == 1
  middles <- graphics::barplot(
    unlist(means), col = unlist(colours), space = as.double(starts_group), ylim = c(0, 1),
    main = "Cluster consensus", xlab = "k"
  )
  graphics::axis(1, tapply(middles, cumsum(starts_group), mean), lengths(means), tick = FALSE)
}
