# Are a score's points right? The data are simulated; put your own table and components in their place.
sum_scores:
  weighted:
    data: data/sum_scores/surgery_sim.csv
    outcome: D30
    components: [CPD, Cardio, Diabetes, Renal]
    weights: {Renal: 2} # the others count 1
    lasso: {folds: 5}
