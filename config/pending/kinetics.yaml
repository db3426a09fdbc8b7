kinetics:
  simulated: # fake data first: a design that cannot recover a known truth cannot find an unknown one
    simulate: # for your own study, replace this block with `data: data/private/titres.csv`
      n_subjects: 40
      biomarkers: [IgA, IgG]
      times: [0, 2, 4, 7, 14, 21, 30, 45, 90, 180, 365, 730] # visits before, near and long after the peak
      time_jitter_sd: 0.1
      mean: # logs of the baseline, the rise, the days to the peak, the decay constant and (its shape - 1)
        IgA: [0.7, 3.5, 2.1, -4.0, -0.5]
        IgG: [1.2, 3.0, 2.4, -4.5, -0.7]
      sigma_p: {sd: [0.35, 0.45, 0.25, 0.30, 0.25], correlation: 0.25} # how subjects differ in those five
      sigma_b: {sd: [1.3, 1.6], correlation: 0.6} # a strong IgA responder tends to be a strong IgG responder
      noise_sd: {IgA: 0.15, IgG: 0.20}
      missing: 0.1
    models: [independent, kronecker] # only kronecker lets the biomarkers correlate
    priors: {preset: weak} # adapts to the units of the data
