# The trivariate model under the weak prior in JAGS, in its product-normal form.
# Arguments: a table of counts, draws per chain, and a file for the nine parameters' draws. Prints the CPU seconds.
suppressMessages(library(rjags))
arguments <- commandArgs(trailingOnly = TRUE)
counts <- round(read.csv(arguments[1])[c("tp", "tn", "n_event", "n_nonevent")])

model <- "model {
  for (i in 1:studies) {
    events[i] ~ dbin(ilogit(x[i]), n_event[i] + n_nonevent[i])
    tp[i] ~ dbin(ilogit(y[i]), n_event[i])
    tn[i] ~ dbin(ilogit(z[i]), n_nonevent[i])
    x[i] ~ dnorm(a[1], 1 / v[1])
    y[i] ~ dnorm(a[2] + b21 * x[i], 1 / (v[2] * (1 - r12^2)))
    z[i] ~ dnorm(a[3] + b31 * x[i] + b32 * y[i], (1 - r12^2) / (v[3] * max(volume, 1e-12)))
  }
  for (j in 1:3) {
    a[j] ~ dnorm(0, 0.001)
    v[j] ~ dnorm(0, 0.25) T(0, )
  }
  r12 ~ dunif(-0.99, 0.99)
  z13 ~ dnorm(-0.2, 4)
  z23 ~ dnorm(-0.2, 4)
  r13 <- tanh(z13)
  r23 <- tanh(z23)
  volume <- 1 + 2 * r12 * r13 * r23 - r12^2 - r13^2 - r23^2
  possible ~ dbern(step(volume))
  b21 <- r12 * sqrt(v[2] / v[1])
  b31 <- (r13 - r12 * r23) * sqrt(v[3] / v[1]) / (1 - r12^2)
  b32 <- (r23 - r12 * r13) * sqrt(v[3] / v[2]) / (1 - r12^2)
  mu2 <- a[2] + b21 * a[1]
  nine <- c(a[1], mu2, a[3] + b31 * a[1] + b32 * mu2, v, r12, r13, r23)
}"

data <- c(counts, list(events = counts$n_event, studies = nrow(counts), possible = 1))
starts <- lapply(1:4, function(chain) list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = chain))
seconds <- system.time({
  fit <- jags.model(textConnection(model), data, starts, n.chains = 4, n.adapt = 1000, quiet = TRUE)
  draws <- jags.samples(fit, "nine", as.integer(arguments[2]), progress.bar = "none")$nine
})
writeBin(as.vector(draws), arguments[3])
cat(seconds[["user.self"]] + seconds[["sys.self"]])
