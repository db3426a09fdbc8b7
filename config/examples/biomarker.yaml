# Would a blood test improve the clinical score? The patients are simulated and the markers' effects are made up.
cohort:
  data: synthetic
  patient: IDIND
  outcome: EORTC_PROV_PROB
  predictors: [BOSCORE_4, BOSCORE_8, BOSCORE_9, BOSCORE_10, BOSCORE_11]

baseline: {bootstrap: 200}

layer:
  thresholds: [0.05, 0.10]
  test_harm: 0.002 # one case found is worth 500 tests
  n_draws: 1000
  terms:
    antigen: {prevalence: 0.15} # yes/no, positive in 15%
    ferritin: {normal: true} # continuous, say on the log scale
  panels:
    both: [antigen, ferritin]
    antigen: [antigen]
  effects:
    pilot:
      fixed: # log odds ratios, adjusted for the clinical predictors
        antigen: {mu: 1.1, se: 0.35} # positive against negative
        ferritin: {mu: 0.5, se: 0.15, tau: 0.1} # per SD; tau is its spread between hospitals
  populations:
    cohort: {cluster: false} # measured anew at each admission
  scenarios:
    primary: {panel: [both, antigen], tables: [curve, attribution]}
    validation_study: {truth: median, tables: [studies]}
