sum_scores:
  # May five comorbidities simply be counted, or does each need its own weight?
  comorbidity:
    data: data/sum_scores/surgery_sim.csv # simulated patients
    outcome: D30
    components: [CPD, Cardio, Diabetes, Liver, Renal] # one point each, unless `weights` says otherwise
    score: COMORBI # checked against the sum; leave it out if your table has no such column
