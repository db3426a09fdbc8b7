meta: # would a model be useful in a new hospital?
  adnex: # six published validations of the ADNEX model for ovarian tumours
    data: data/meta/adnex_six.csv # a row per study, with tp, tn, n_event and n_nonevent
    threshold: 0.10 # the threshold at which those were counted
    labels: [publication, country]
    known_prevalence: 0.5 # also answer for a referral centre where half the tumours are malignant
    voi: {population: 350000} # patients who face the decision, to give each value in patients
    forest: # show the studies' own figures where they gave any
      sensitivity: {estimate: sens_point, lower: sens_ci_low, upper: sens_ci_high}
      specificity: {estimate: spec_point, lower: spec_ci_low, upper: spec_ci_high}
  by_year: # the clinical model above, judged in each year after refitting it on the other years
    from_cohort: {by: year} # or a column of the export, such as the hospital
    threshold: 0.05
