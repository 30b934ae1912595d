\name{job_table}
\alias{job_table}
\alias{save_file}
\alias{print.consensa_result}
\alias{summary.consensa_result}
\alias{summary.consensa_consensus}
\alias{as.data.frame.consensa_result}
\alias{as.data.frame.consensa_consensus}
\alias{plot.consensa_result}
\alias{plot.consensa_consensus}
\alias{predict.consensa_result}
\title{A result's tables, figures, report and predictions}
\description{
\code{print} gives the answer in words. \code{summary} adds the warnings and, for a consensus, tables of the clusters
and of each k. \code{result$files} lists all that can be fetched from the server.
}
\usage{
job_table(result, name = NULL)

save_file(result, name = "report.html", path = name)

\method{summary}{consensa_result}(object, ...)

\method{as.data.frame}{consensa_result}(x, row.names = NULL, optional = FALSE, ...)

\method{plot}{consensa_result}(x, figure = NULL, ...)

\method{plot}{consensa_consensus}(x, figure = NULL, k = NULL, ...)

\method{predict}{consensa_result}(object, newdata, ..., items = NULL, assay = NULL)
}
\arguments{
  \item{result, x, object}{A result of \code{\link{consensus}} or \code{\link{run_job}}.}
  \item{name}{For \code{job_table}, a table's name without its extension; by default the first.
    For \code{save_file}, a name in \code{result$files}, or the report's.}
  \item{path}{The file to write.}
  \item{figure}{A figure's name without its extension, such as \code{"cdf"}. The default is the first or, for a
    consensus, the matrix behind the verdict; without clusters, the evidence at each k.}
  \item{k}{In place of \code{figure}: draw the consensus matrix at this k.}
  \item{newdata}{New samples, in any form that \code{\link{consensus}} takes, or one as a named vector. Features are
    matched by name, and prepared as the clustered samples were.
    Without it, the clustered samples' own clusters are returned.}
  \item{items, assay}{As in \code{\link{upload_dataset}}. By default, a matrix or data frame has its samples
    the same way round as the clustered one.}
  \item{row.names, optional}{As in \code{\link{as.data.frame}}.}
  \item{\dots}{For \code{predict}, parameters of the \code{assign} job, such as \code{k}. Otherwise unused.}
}
\value{
\code{job_table} returns a data frame, and \code{save_file} its \code{path}, invisibly.

\code{as.data.frame} returns the first table. For a consensus it has each sample's \code{id}, \code{cluster},
\code{item_consensus} and \code{outlier}, and its cluster at every k.

\code{predict} returns a data frame with each new sample's \code{id}, \code{cluster}, \code{confidence} and
\code{outlier}, among others.
}
\examples{
\dontshow{if (nzchar(Sys.getenv("CONSENSA_URL")) || nzchar(Sys.which("consensa"))) withAutoprint(\{}
result <- consensus("wine", k = 2:4)
job_table(result, "clusters")
plot(result)
save_file(result, "tree_k3.nwk", tempfile(fileext = ".nwk"))
\dontshow{\})}
}
