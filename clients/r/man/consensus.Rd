\name{consensus}
\alias{consensus}
\title{Find clusters, and how many there are}
\description{
Clusters many subsamples, counts how often each pair of samples falls together, and tests the clusters against data
that have none. The preparation, such as the logarithm of counts, follows from the data.
}
\usage{
consensus(x, ..., items = NULL, assay = NULL)
}
\arguments{
  \item{x}{A matrix or data frame with samples in columns, a \code{SummarizedExperiment}, or anything else that
    \code{\link{upload_dataset}} takes or returns. A named list of these is clustered as several views of the same
    samples. \code{"wine"} is a built-in sample.}
  \item{\dots}{The job's parameters, under the API's names: \code{k = 2:6}, \code{seed}, \code{algorithm},
    \code{metric}, \code{resamples}, \code{annotations}, \code{preprocess = list(batch = "plate")} and so on.}
  \item{items, assay}{As in \code{\link{upload_dataset}}. Give \code{items = "rows"} for samples in rows.}
}
\value{
A list with all the fields of the API's result, and with \link[=job_table]{methods} to print, summarise, plot and
predict. The main fields are:
  \item{k}{The number of clusters. It is 1 if there is no evidence of any.}
  \item{evidence}{\code{"distinct"}, \code{"overlapping"}, \code{"none"} or \code{"untested"}.}
  \item{p_value}{Of \code{k}, against data without clusters.}
  \item{reason}{The verdict in a sentence.}
  \item{clusters}{Each sample's cluster, from 1, named by the samples and in their order.}
  \item{outliers}{The names of the samples that lie far from the rest.}
  \item{by_k}{A data frame with a row for each k tried. Its list column \code{labels} has the clusters.}
}
\examples{
\dontshow{if (nzchar(Sys.getenv("CONSENSA_URL")) || nzchar(Sys.which("consensa"))) withAutoprint(\{}
set.seed(1)
centres <- matrix(rnorm(50 * 3, sd = 2), 50)
x <- centres[, rep(1:3, 20)] + rnorm(50 * 60)
dimnames(x) <- list(paste0("gene", 1:50), paste0("sample", 1:60))

result <- consensus(x[, 1:54])
result
summary(result)
head(as.data.frame(result))
predict(result, x[, 55:60])[c("id", "cluster", "confidence")]
\dontshow{\})}
}
