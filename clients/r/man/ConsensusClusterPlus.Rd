\name{ConsensusClusterPlus}
\alias{ConsensusClusterPlus}
\alias{calcICL}
\title{Run a script that was written for ConsensusClusterPlus}
\description{
These take the arguments and defaults of the package \pkg{ConsensusClusterPlus}, and give its results, plots and files.
The data are not prepared in any way, and there is no verdict on k: for those, use \code{\link{consensus}}.
}
\usage{
ConsensusClusterPlus(d = NULL, maxK = 3, reps = 10, pItem = 0.8, pFeature = 1,
  clusterAlg = "hc", title = "untitled_consensus_cluster",
  innerLinkage = "average", finalLinkage = "average", distance = "pearson",
  ml = NULL, tmyPal = NULL, seed = NULL, plot = NULL, writeTable = FALSE,
  weightsItem = NULL, weightsFeature = NULL, verbose = FALSE,
  corUse = "everything")

calcICL(res, title = "untitled_consensus_cluster", plot = NULL,
  writeTable = FALSE)
}
\arguments{
  \item{d}{A matrix with samples in columns, an \code{ExpressionSet} or a \code{dist}.}
  \item{maxK}{Every k from 2 to this is tried.}
  \item{reps}{How many subsamples to cluster.}
  \item{pItem, pFeature}{The shares of the samples and of the features in a subsample.}
  \item{clusterAlg}{\code{"hc"} for hierarchical clustering, \code{"pam"}, or \code{"km"} for k-means, which is always
    Euclidean.}
  \item{title}{The folder for plots and tables. It is made only if any are written.}
  \item{innerLinkage, finalLinkage}{Methods of \code{\link{hclust}}: for each subsample under \code{"hc"}, and for the
    consensus matrix.}
  \item{distance}{\code{"pearson"}, \code{"spearman"}, a method of \code{\link{dist}}, or a function or its name. The
    function gets a matrix with samples in rows, once, and returns a \code{dist}. Not used if \code{d} is one.}
  \item{ml}{An earlier result, or a list with its consensus matrix at each k, to use in place of resampling.}
  \item{tmyPal}{The colours of the consensus, from 0 to 1.}
  \item{seed}{Given to \code{\link{set.seed}}. The subsamples follow from R's generator.}
  \item{plot}{\code{NULL} draws on the current device. \code{"pdf"}, \code{"ps"} and \code{"png"} write files, and
    \code{"pngBMP"} is \code{"png"}.}
  \item{writeTable}{Whether to write the results as CSV files.}
  \item{weightsItem, weightsFeature}{\code{NULL}, or equal weights.}
  \item{verbose}{Whether to report each step.}
  \item{corUse}{How a correlation treats missing values, as \code{use} in \code{\link{cor}}.}
  \item{res}{A result of \code{ConsensusClusterPlus}.}
}
\details{
The subsamples are not those that the original package draws from the same seed, so the two agree to within the error
of resampling. k-means starts from k-means++, and not from random samples.

These raise an error with the code \code{"unsupported_argument"}:
\itemize{
  \item a function, or its name, as \code{clusterAlg};
  \item unequal weights;
  \item \code{"km"} with a \code{dist};
  \item \code{pFeature} below 1 with a \code{dist}, with \code{"canberra"} or a function as \code{distance}, with
    \code{"ward.D"}, \code{"centroid"} or \code{"median"} as \code{innerLinkage}, or with missing values that are left
    out pair by pair.
}
}
\value{
\code{ConsensusClusterPlus} returns a list of length \code{maxK}. Its first entry has each sample's colour at each k.
Entry k has the \code{consensusMatrix} (also as \code{ml}), its \code{consensusTree}, the samples'
\code{consensusClass}, and their colours in \code{clrs}.

\code{calcICL} returns \code{clusterConsensus}, a matrix with the mean consensus within each cluster, and
\code{itemConsensus}, a data frame with each sample's mean consensus with each cluster.
}
\references{
Monti S, Tamayo P, Mesirov J, Golub T (2003). Consensus clustering: a resampling-based method for class discovery and
visualization of gene expression microarray data. \emph{Machine Learning} 52:91--118.

Wilkerson MD, Hayes DN (2010). ConsensusClusterPlus: a class discovery tool with confidence assessments and item
tracking. \emph{Bioinformatics} 26:1572--1573.
}
\examples{
\dontshow{if (nzchar(Sys.getenv("CONSENSA_URL")) || nzchar(Sys.which("consensa"))) withAutoprint(\{}
d <- t(scale(USArrests))
results <- ConsensusClusterPlus(d, maxK = 4, reps = 100, seed = 1, title = tempdir(), plot = "pdf")
head(results[[3]]$consensusClass)
calcICL(results, title = tempdir(), plot = "pdf")$clusterConsensus
\dontshow{\})}
}
