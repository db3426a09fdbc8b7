# How many loci would a genetic score need, and how large a discovery study? The patients are simulated.
cohort:
  data: synthetic
  patient: IDIND
  admission: IDRICO
  outcome: EORTC_PROV_PROB
  predictors: [BOSCORE_4, BOSCORE_6, BOSCORE_8, BOSCORE_9, BOSCORE_10, BOSCORE_11, BOSCORE_15]
baseline: {bootstrap: 0}
dca: null

sweeps:
  thresholds: 0.05
  scenarios:
    planned:
      n_loci: {from: 1, to: 30}
      odds_ratio: [1.5, 1.75, 2, 2.5]
      raf: 0.3
      variants:
        known: {}
        small_study: {sigma: 0.3} # about 100 subjects
        screened: {sigma: 0.3, candidates: 5}
  polygenic: {or_per_sd: {from: 1.5, to: 6, by: 0.5}, curves_at: [5]}
