# The shortest study: a refit and its decision curves. For your own file, change these four keys.
cohort:
  data: synthetic
  patient: IDIND
  outcome: EORTC_PROV_PROB
  predictors: [BOSCORE_8, BOSCORE_9, BOSCORE_10]
