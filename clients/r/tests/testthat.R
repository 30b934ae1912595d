# Lets parallel see its forks end while processx watches a server.
Sys.setenv(PROCESSX_NOTIFY_OLD_SIGCHLD = "true")

library(testthat)
library(consensa)

test_check("consensa")
