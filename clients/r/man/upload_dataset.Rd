\name{upload_dataset}
\alias{upload_dataset}
\alias{print.consensa_dataset}
\title{Upload data}
\description{
\code{\link{consensus}} and \code{\link{run_job}} upload their data themselves. Call this to use data in several jobs,
to see how they were read, or to give options for reading them.
}
\usage{
upload_dataset(x, ..., items = NULL, type = NULL, assay = NULL)
}
\arguments{
  \item{x}{The data: see below.}
  \item{\dots}{The API's options for reading, such as \code{sheet}, \code{id_column} or \code{annotation_columns}.}
  \item{items}{Whether the samples are the \code{"columns"} or the \code{"rows"}.}
  \item{type}{What the data are, such as \code{"annotations"}, \code{"partitions"} or \code{"gene_sets"}. By default
    the server decides.}
  \item{assay}{The name or number of a \code{SummarizedExperiment}'s assay. By default the first.}
}
\details{
\describe{
  \item{A matrix, dense or sparse}{Samples are in columns, and every row is a feature.}
  \item{A \code{SummarizedExperiment} or \code{ExpressionSet}}{The same. The samples' annotations and the genes'
    symbols go with it.}
  \item{A data frame}{Samples are in columns if every column holds numbers, but for a first one that names the features.
    Any other frame, such as \code{iris} or one that starts with \code{sample_id}, is read as a file would be: samples
    are in rows, unless it is a known export, and text describes them.}
  \item{A \code{dist}}{Distances between samples.}
  \item{A named list of character vectors}{Gene sets, if that is the \code{type}.}
  \item{A path}{A file in any format that the server reads.}
}
Numbers are sent bit for bit. \code{NA} and \code{NaN} are missing values, and an infinite value is an error.

Samples' names come back as they were sent, in UTF-8. One that is missing, empty or repeated is an error. Without
names, samples are numbered. Repeated names of features are numbered, with a warning.
In a frame with text, the spaces around features' names are dropped.
}
\value{A list of class \code{consensa_dataset}, with the dataset's \code{id}, \code{summary} and \code{reading}.}
\examples{
\dontshow{if (nzchar(Sys.getenv("CONSENSA_URL")) || nzchar(Sys.which("consensa"))) withAutoprint(\{}
arrests <- upload_dataset(USArrests, items = "rows")
arrests
run_job("cluster", dataset = arrests, k = 2)
\dontshow{\})}
}
