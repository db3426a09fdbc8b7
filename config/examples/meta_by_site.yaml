# Would the model be useful on a ward that it has not seen? The patients are simulated.
cohort:
  data: synthetic
  patient: IDIND
  admission: IDRICO
  outcome: EORTC_PROV_PROB
  predictors: [BOSCORE_4, BOSCORE_6, BOSCORE_8, BOSCORE_9, BOSCORE_10]

baseline: {bootstrap: 200}
dca: null

meta:
  by_ward:
    from_cohort: {by: Reparto} # any column of the export
    threshold: 0.05
