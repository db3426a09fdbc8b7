# CPU seconds for the corrected gain of two models by a glm.fit loop, for their corrected measures by rms::validate,
# and for one model's measures and curve, with intervals and by rms::val.prob, which has none; then the apparent gain at 20%.
# Arguments: a CSV file with x1 to x4, m, risk and y; the number of resamples.
suppressMessages(library(rms))
suppressMessages(library(pROC))
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1])
resamples <- as.integer(arguments[2])
cpu <- function(work) sum(system.time(capture.output(work))[1:2])
fastest <- function(work) {
  code <- substitute(work)
  min(replicate(5, cpu(eval(code, globalenv()))))
}
set.seed(1)

formulas <- list(y ~ x1 + x2 + x3 + x4, y ~ x1 + x2 + x3 + x4 + rcs(m, 5))
columns <- lapply(formulas, model.matrix, data)
starts <- lapply(columns, function(x) glm.fit(x, data$y, family = binomial())$coefficients)
benefit <- function(risk, y) sapply(c(0.1, 0.2, 0.3), function(t) mean((risk >= t) * (y - t) / (1 - t)))
loop <- cpu(for (b in seq_len(resamples)) {
  rows <- sample.int(nrow(data), replace = TRUE)
  for (i in 1:2) {
    fit <- glm.fit(columns[[i]][rows, ], data$y[rows], start = starts[[i]], family = binomial())
    gap <- benefit(fit$fitted.values, data$y[rows]) - benefit(plogis(columns[[i]] %*% fit$coefficients), data$y)
  }
})
validated <- cpu(for (formula in formulas) validate(lrm(formula, data, x = TRUE, y = TRUE), B = resamples))
pdf(NULL)
checked <- fastest(val.prob(data$risk, data$y))
with_intervals <- fastest({
  logit <- qlogis(data$risk)
  auc <- pROC::ci.auc(data$y, data$risk, direction = "<", levels = 0:1)
  intercept <- confint.default(glm(data$y ~ offset(logit), family = binomial()))
  slope <- confint.default(glm(data$y ~ logit, family = binomial()))
  brier <- t.test((data$y - data$risk)^2)$conf.int
  curve <- glm(data$y ~ splines::ns(logit, 4), family = binomial())
  band <- predict(curve, data.frame(logit = seq(min(logit), max(logit), length.out = 50)), se.fit = TRUE)
})
gains <- sapply(1:2, function(i) benefit(plogis(columns[[i]] %*% starts[[i]]), data$y)[2])
cat(loop, validated, with_intervals, checked, sprintf("%.10f", diff(gains)))
