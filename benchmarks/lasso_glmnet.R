# Times glmnet for benchmarks/lasso_peers.py. Arguments: a directory, n and the tolerance.
# Reads X, Y and lambdas from the directory, writes the coefficients there and prints CPU seconds.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
get_path <- function(name) file.path(arguments[1], name)
read_doubles <- function(name) readBin(get_path(name), "double", file.size(get_path(name)) / 8)

X <- matrix(read_doubles("X"), nrow = as.integer(arguments[2]))
Y <- matrix(read_doubles("Y"), nrow = nrow(X))
lambdas <- read_doubles("lambdas")
threshold <- as.numeric(arguments[3])

fit_path <- function(replicate) {
  glmnet(X, Y[, replicate], lambda = lambdas, standardize = FALSE, intercept = FALSE,
         thresh = threshold, maxit = 1e7)$beta
}

invisible(lapply(c(1, 1), fit_path))  # R loads and compiles code during the first calls
paths <- lapply(seq_len(ncol(Y)), fit_path)
# R's CPU clock ticks in milliseconds, so short jobs are repeated.
measure_seconds <- function(repeats) {
  time <- system.time(lapply(rep(seq_len(ncol(Y)), repeats), fit_path))
  (time[["user.self"]] + time[["sys.self"]]) / repeats
}
seconds <- measure_seconds(1)
if (seconds < 1) seconds <- min(replicate(3, measure_seconds(ceiling(0.1 / (seconds + 0.001)))))

entries <- Matrix::summary(do.call(cbind, paths))
writeBin(as.double(c(entries$j - 1, entries$i - 1, entries$x)), get_path("entries"))
cat(0, seconds)  # glmnet has no separate set-up
