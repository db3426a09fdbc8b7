# The pooling model in JAGS, with the study effects integrated out, which is its fastest form.
# Arguments: a CSV of analysis, beta and se_beta; draws per chain. Prints CPU seconds, then five quantiles a line.
suppressMessages(library(rjags))
arguments <- commandArgs(TRUE)
studies <- read.csv(arguments[1])
text <- "model {
  for (i in 1:k) { beta[i] ~ dnorm(mu, 1 / (se[i]^2 + tau^2)) }
  mu ~ dnorm(0, 1)
  tau ~ dnorm(0, 4) T(0, )
}"
pool <- function(own) {
  inits <- lapply(1:4, function(chain) list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = chain))
  data <- list(k = nrow(own), beta = own$beta, se = own$se_beta)
  model <- jags.model(textConnection(text), data, inits, n.chains = 4, n.adapt = 500, quiet = TRUE)
  draws <- jags.samples(model, c("mu", "tau"), as.integer(arguments[2]), progress.bar = "none")
  c(quantile(draws$mu[], c(0.05, 0.5, 0.95)), quantile(draws$tau[], c(0.5, 0.95)))
}
time <- system.time(quantiles <- sapply(split(studies, studies$analysis), pool))
cat(time[["user.self"]] + time[["sys.self"]], quantiles, "\n")
