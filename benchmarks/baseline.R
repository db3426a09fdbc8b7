# CPU seconds of a cluster bootstrap. Arguments: a CSV of patient, outcome and model columns; resamples.
suppressMessages(library(rms))
arguments <- commandArgs(TRUE)
rows <- as.matrix(read.csv(arguments[1], header = FALSE))
x <- rows[, -(1:2)]
y <- rows[, 2]
fit <- lrm(y ~ x, x = TRUE, y = TRUE)
cat(sum(system.time(bootcov(fit, cluster = rows[, 1], B = as.integer(arguments[2])))[1:2]))
