# CPU seconds of rms for a fit, for validation with calibration, and for a penalty trace; then the fit's LR and Dxy.
# Arguments: a CSV file, a formula, the number of resamples, the number of penalties, repeats of the fit.
suppressMessages(library(rms))
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1], stringsAsFactors = TRUE)
formula <- as.formula(arguments[2])
counts <- as.integer(arguments[3:5])
cpu <- function(work) sum(system.time(capture.output(work))[1:2])
set.seed(1)

fit_seconds <- Inf
for (i in seq_len(counts[3])) fit_seconds <- min(fit_seconds, cpu(fit <- lrm(formula, data, x = TRUE, y = TRUE)))
cut <- (fit$non.slopes + 1) %/% 2
validation_seconds <- cpu({
  validate(fit, B = counts[1], kint = cut)
  calibrate(fit, B = counts[1], kint = cut)
})
penalties <- list(simple = 0.1, nonlinear = seq(0.1, 1, length.out = counts[2]))
penalty_seconds <- cpu(pentrace(fit, penalties))
cat(format(packageVersion("rms")), fit_seconds, validation_seconds, penalty_seconds,
    sprintf("%.8f", fit$stats[c("Model L.R.", "Dxy")]))
