\name{consensa-package}
\alias{consensa-package}
\alias{consensa}
\alias{stop_server}
\title{The server, and errors}
\description{
The package sends data to a Consensa server, which does the clustering. Start with \code{\link{consensus}}.
\code{\link{run_job}} runs any other kind of job, and \code{\link{ConsensusClusterPlus}} runs existing scripts.
}
\usage{
stop_server()
}
\section{The server}{
If the environment variable \env{CONSENSA_URL} is set, that server is used, with the key in \env{CONSENSA_API_KEY}.
Once it has answered, requests are repeated for two minutes while it restarts.

Otherwise the first call starts a private server from the \command{consensa} command: the file that
\env{CONSENSA_COMMAND} names, or else the one on the \env{PATH}. It listens on loopback, and needs a key that only this
R session has. It ends with R, even if R is killed. \code{stop_server()} ends it sooner, to free its memory, and the
next call starts another.

The private server keeps datasets and jobs in your user data folder, or in \env{CONSENSA_DATA_DIR}, so a saved result
still plots and predicts in a later session. \command{consensa data prune} deletes them.

Interrupting R cancels the job that it is waiting for.
}
\section{Errors}{
Every error has the classes \code{consensa_CODE} and \code{consensa_error}, and these fields:
\describe{
  \item{\code{code}}{The API's code, such as \code{"k_too_large"}. The package adds \code{"command_not_found"},
    \code{"server_failed"}, \code{"unreachable"}, \code{"cancelled"} and \code{"unsupported_argument"}.}
  \item{\code{status}}{The HTTP status, or \code{NA} if the package found the error.}
  \item{\code{ids}, \code{features}, \code{lines}}{The samples, features and lines at fault, where they are known.}
}
A job's warnings are raised with the class \code{consensa_warning}, and kept in its result's \code{warnings}.
}
\value{\code{stop_server} returns \code{NULL}, invisibly.}
\examples{
\dontshow{if (nzchar(Sys.getenv("CONSENSA_URL")) || nzchar(Sys.which("consensa"))) withAutoprint(\{}
tryCatch(consensus("wine", k = 500), consensa_error = function(error) error$code)
stop_server()
\dontshow{\})}
}
