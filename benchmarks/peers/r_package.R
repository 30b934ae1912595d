# Prints the seconds of one call by ConsensusClusterPlus, of the same call by consensa, and of consensus().
# Arguments: a file of doubles, its number of samples, maxK, how many of the 1,000 resamples the peer runs, and `plot`.
arguments <- commandArgs(TRUE)
d <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), ncol = as.integer(arguments[2]))
dimnames(d) <- list(paste0("g", seq_len(nrow(d))), paste0("s", seq_len(ncol(d))))
peer_reps <- as.integer(arguments[4])

call_time <- function(run, d, reps) {
  most <- as.integer(arguments[3])
  system.time(run(d, maxK = most, reps = reps, seed = 1, title = tempdir(), plot = arguments[5]))[[3]]
}

# Each run has other bytes, since the server does not read the same upload twice.
fastest <- function(time_of) {
  min(vapply(1:4, function(run) time_of(d + run), 0))
}

ours <- fastest(function(d) call_time(consensa::ConsensusClusterPlus, d, 1000))
default <- fastest(function(d) system.time(suppressWarnings(consensa::consensus(d)))[[3]])
theirs <- call_time(ConsensusClusterPlus::ConsensusClusterPlus, d, peer_reps)
if (peer_reps < 1000) {
  once <- call_time(ConsensusClusterPlus::ConsensusClusterPlus, d, 1)
  theirs <- once + (theirs - once) * 999 / (peer_reps - 1)
}
cat(theirs, ours, default)
