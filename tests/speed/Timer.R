# Fits rpart trees on request, in one R process, so that benchmark.py can take turns with it.
# Each line of input is a CSV file, its target and the number of inner folds, with tabs between.
library(rpart)
files <- list()
input <- file("stdin", open = "r")
while (length(line <- readLines(input, n = 1))) {
  request <- strsplit(line, "\t")[[1]]
  if (is.null(files[[request[1]]])) {
    files[[request[1]]] <- read.csv(request[1], stringsAsFactors = TRUE)
  }
  control <- rpart.control(
    cp = 0, minsplit = 2, minbucket = 1, maxcompete = 0, maxsurrogate = 0,
    xval = as.integer(request[3])
  )
  start <- Sys.time()
  rpart(reformulate(".", request[2]), files[[request[1]]], control = control)
  cat(as.numeric(Sys.time() - start, units = "secs"), "\n")
  flush(stdout())
}
