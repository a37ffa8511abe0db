# Usage: Rscript subsets_leaps.R FILE N P RESPONSES
# FILE holds X (N by P) and then the responses (N by RESPONSES), as column-major doubles.
# Prints the CPU seconds for one response, then each response's SSE at sizes 1 to P.
suppressMessages(library(leaps))
arguments <- commandArgs(trailingOnly = TRUE)
n <- as.integer(arguments[2])
p <- as.integer(arguments[3])
count <- as.integer(arguments[4])
values <- matrix(readBin(arguments[1], "double", n * (p + count)), n)
X <- values[, 1:p]
colnames(X) <- paste0("x", 1:p)

solve_every_size <- function(r) {
  regsubsets(X, values[, p + r], nvmax = p, really.big = TRUE)$ress[-1, 1]
}

invisible(solve_every_size(1))
# R's clock ticks in milliseconds, so short jobs are repeated.
rounds <- 0
start <- proc.time()
repeat {
  sse <- sapply(seq_len(count), solve_every_size)
  rounds <- rounds + 1
  seconds <- sum((proc.time() - start)[c("user.self", "sys.self")])
  if (seconds > 0.5) break
}
cat(sprintf("%.17g", c(seconds / rounds / count, sse)), sep = "\n")
