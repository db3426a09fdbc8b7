# Antibody curves from a long table (simulated here) in which a quarter of the values are under the assay's limit.
kinetics:
  titres:
    data: data/kinetics/sim_censored.csv # your own belongs in data/private/
    columns: {subject: subject, biomarker: biomarker, time: time_days, value: value}
    lower_limit: 0.6 # or one per biomarker: {bm1: 0.6, bm2: 0.6}
    models: [kronecker]
    predict_times: [0, 1, 2, 4, 7, 10, 14, 30, 90, 180, 365, 730]
    sampler: {max_draws: 1000} # a quick look; remove this line and it samples on until it converges
