\name{run_job}
\alias{run_job}
\title{Run any kind of job, or a batch}
\description{Uploads the data among the parameters, runs the job, and waits for its result.}
\usage{
run_job(.kind, ..., .batch = NULL)
}
\arguments{
  \item{.kind}{Such as \code{"cluster"}, \code{"characterize"} or \code{"compare"}. The manual's page on the kinds
    lists them with their parameters.}
  \item{\dots}{The parameters, under the API's names, and \code{tags} or \code{external_id}. Where one takes a dataset,
    give anything that \code{\link{upload_dataset}} takes or returns, an id, or a built-in sample's name. Where it takes
    a job, give a result or an id. \code{NULL} stands for the default.}
  \item{.batch}{A list with a list of parameters for each job, in which \code{kind} may name another kind. Those in
    \code{\dots} are shared, and their data are uploaded once.}
}
\value{
A list with the fields of the kind's result, of the classes \code{consensa_KIND} and \code{consensa_result}. Arrays are
vectors, arrays of records are data frames, and undefined entries are \code{NA}. See \code{\link{job_table}} for its
methods.

For a batch, a list of results with the order and names of \code{.batch}. A job that failed has its
\link[=consensa]{error} there instead, and one warning counts the failures.
}
\examples{
\dontshow{if (nzchar(Sys.getenv("CONSENSA_URL")) || nzchar(Sys.which("consensa"))) withAutoprint(\{}
flowers <- run_job("cluster", dataset = iris, k = 3)
table(flowers$clusters, iris$Species)

results <- run_job("cluster", dataset = iris, .batch = list(two = list(k = 2), four = list(k = 4)))
run_job("compare", jobs = unname(results))
\dontshow{\})}
}
