sweeps: # what would a genetic score have to be like to reach the MCID?
  thresholds: [0.05, 0.20]
  replicates: 32 # discovery studies per cell; cells.csv gives the Monte Carlo errors
  reliable_share: 0.8
  discovery: {case_fraction: 0.5}
  # Every key of a scenario is an axis: a value, a list or a range. &name labels a value and *name reuses it.
  scenarios:
    ceiling: # the best case: every causal locus found, and its effect known
      n_loci: &loci {from: 1, to: 20}
      odds_ratio: &fine_ratios {from: 1.1, to: 3.0, by: 0.1}
      raf: &fine_frequencies {from: 0.05, to: 0.5, by: 0.05}
      scheme: [profile, global] # global flatters the score, and is only a sensitivity analysis
    ceiling_published: {n_loci: *loci, odds_ratio: *fine_ratios, raf: *fine_frequencies, equation: published}
    ceiling_ensemble: # in each population that the paper's margins allow
      n_loci: [1, 2, 5, 10, 20]
      odds_ratio: [1.2, 1.5, 2, 3]
      raf: &frequencies [0.1, 0.3, 0.5]
      population: copula_ensemble
    dilution: # the loci act on only a share of the cases, such as those of one pathogen
      n_loci: *loci
      odds_ratio: &ratios [1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 2, 2.5, 3]
      raf: *frequencies
      pathway_share: [1, 0.8, 0.6, 0.4]
      centre: &centres [pathway, outcome] # does the discovery study know each case's pathogen?
      scheme: [profile, global]
    realised: # weights are estimated; 1,000 subjects, half of them cases, give a sigma of about 0.1
      n_loci: *loci
      odds_ratio: *ratios
      raf: *frequencies
      sigma: [0.05, 0.1, 0.2, 0.4]
      scheme: [profile, global]
    dilution_realised:
      n_loci: *loci
      odds_ratio: [1.5, 1.8, 2, 2.5, 3]
      raf: *frequencies
      pathway_share: [0.8, 0.6]
      sigma: [0.1, 0.2, 0.4]
      centre: *centres
    stress:
      n_loci: *loci
      odds_ratio: &strong_ratios [2, 2.5, 3]
      raf: *frequencies
      pathway_share: [1, 0.8]
      sigma: [0.1, 0.2]
      centre: *centres
      variants: &departures
        base: {}
        locus: {raf_spread: 0.35} # loci differ in frequency
        curse: {candidates: 5} # five are screened for each one kept
        tag: {tag_r: 0.7} # the variant that is typed is not the causal one
        all: {raf_spread: 0.35, candidates: 5, tag_r: 0.7}
    tagging:
      n_loci: *loci
      odds_ratio: *strong_ratios
      raf: *frequencies
      pathway_share: [1, 0.8]
      sigma: 0.1
      tag_r: [0.5, 0.7, 0.9, 1]
      centre: *centres
    linkage: # causal loci are correlated in blocks of four
      n_loci: *loci
      odds_ratio: *strong_ratios
      raf: *frequencies
      pathway_share: [1, 0.8]
      sigma: [0.1, 0.2]
      linkage_rho: [0, 0.3, 0.6]
      estimation: [marginal, joint]
      centre: *centres
    main_stress:
      n_loci: *loci
      odds_ratio: *ratios
      raf: *frequencies
      sigma: [0.1, 0.4]
      variants:
        <<: *departures
        close_tag: {tag_r: 0.9}
        linked: {linkage_rho: [0.3, 0.6], estimation: [marginal, joint]}
  polygenic:
    scheme: [profile, global]
    or_per_sd: {from: 1.05, to: 6, by: 0.05}
    curves_at: [2, 3, 4, 5]
    effective_loci: [1000, 10000, 60000]
    studies: {fisher_2017: {subjects: 2609, cases: 483}}
