# Running a job or a batch, and waiting for its end.

run_job <- function(.kind, ..., .batch = NULL) {
  check_named(list(...))
  parameters <- with_uploads(.kind, list(...))
  if (!is.null(.batch)) {
    return(run_batch(.kind, parameters, .batch))
  }
  result <- fetch_result(finish_job(request_body(.kind, parameters)), parameters)
  for (text in result$warnings) {
    warn(text)
  }
  result
}

# Runs a request, and gives the job once it has succeeded.
finish_job <- function(request) {
  job <- submit_and_wait("/v1/jobs", request)
  if (job$state != "succeeded") {
    stop(job_condition(job))
  }
  job
}

job_condition <- function(job) {
  cancelled <- list(code = "cancelled", status = NA_integer_, detail = paste("Job", job$id, "was cancelled."))
  problem_condition(job$error %||% cancelled)
}

run_batch <- function(kind, shared, entries) {
  jobs <- lapply(entries, function(entry) {
    check_named(entry)
    job_kind <- entry[["kind"]] %||% kind
    parameters <- with_uploads(job_kind, entry[names(entry) != "kind"])
    parameters <- c(parameters, shared[setdiff(names(shared), names(entry))])
    list(request = request_body(job_kind, parameters), parameters = parameters)
  })
  batch <- submit_and_wait("/v1/batches", list(jobs = lapply(unname(jobs), `[[`, "request")))
  results <- Map(
    function(sent, job) if (job$state == "succeeded") fetch_result(job, sent$parameters) else job_condition(job),
    jobs, batch$jobs
  )
  failed <- which(vapply(results, inherits, NA, "error"))
  if (length(failed) > 0) {
    cause <- conditionMessage(results[[failed[1]]])
    warn(length(failed), " of ", length(results), " jobs failed. The first is job ", failed[1], ": ", cause)
  }
  if (batch$with_warnings > 0) {
    warn(batch$with_warnings, " of ", length(results), " results have `warnings`.")
  }
  results
}

# Gives the job or batch when it has ended. If R leaves sooner, as on Ctrl-C, the work is cancelled.
submit_and_wait <- function(route, request) {
  work <- api("POST", route, request)
  path <- paste0(route, "/", work$id)
  on.exit(if (is_unfinished(work)) tidy_up("POST", paste0(path, "/cancel")))
  shows_progress <- FALSE
  while (is_unfinished(work)) {
    work <- api("GET", path, wait = 1)
    shows_progress <- shows_progress || (interactive() && is_unfinished(work))
    if (shows_progress) {
      message(sprintf("\r%-60s\r", progress_text(work)), appendLF = FALSE)
    }
  }
  work
}

is_unfinished <- function(work) {
  work$state %in% c("queued", "running")
}

progress_text <- function(work) {
  if (!is_unfinished(work)) {
    ""
  } else if (is.null(work$jobs)) {
    sprintf("%3.0f%% %s", 100 * work$progress, work$stage %||% work$state)
  } else {
    sprintf("%d of %d jobs have ended", sum(!vapply(work$jobs, is_unfinished, NA)), length(work$jobs))
  }
}
