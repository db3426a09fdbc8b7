layer:
  thresholds: [0.05, 0.20] # the first leads the report
  curve: {from: 0.02, to: 0.30, by: 0.01}
  bands: [0.01, 0.03, 0.05, 0.10]
  n_draws: 2000 # worlds; the columns that end in _mcse say whether that is enough
  n_studies: 2000
  interval: 0.90
  # test_harm: 0.002 would say that a case found is worth 500 tests. By default it is the MCID.
  terms: # beside those of `evidence`. A biomarker is {prevalence: 0.2} or {normal: true}
    rs3816527: {gene: PTX3, haplotypes: [A-C-A], effect: 0} # linked to the causal haplotype, with no effect of its own
    rs1840680: {gene: PTX3, haplotypes: [A-C-A, A-A-A], effect: 0}
    snp_1: {frequency: 0.4820, effect: PTX3} # the same three SNPs, as if they were independent
    snp_2: {frequency: 0.4242, effect: PTX3}
    snp_3: {frequency: 0.4806, effect: PTX3}
  panels: # a scenario takes the first panel, effects and population unless it names others
    four: [PTX3, CLEC7A, TLR4, CD209] # the prespecified one
    five: [PTX3, CLEC7A, CLEC7A_AG, TLR4, CD209]
    ptx3: [PTX3]
    linked: [PTX3, rs3816527, rs1840680]
    unlinked: [snp_1, snp_2, snp_3]
  effects: # without a review, write {fixed: {PTX3: {mu: 0.3, se: 0.2}}}
    recipient: {evidence: primary}
    all_ancestries: {evidence: primary, replace: {CLEC7A_AG: all_ancestries}}
    donor: {evidence: donor, missing: zero} # no donor study has CD209
  populations:
    base: {}
    published: {model: published}
    with_twins: {rows: with_twins, model: published}
    refit_with_twins: {rows: with_twins, model: refit}
    ensemble: {profiles: ensemble}
    # Transplant recipients, three ways. Each admission has its own donor, hence no clusters.
    allo_observed: {subgroup: {flag: allo_hsct}, cluster: false}
    allo_smoothed: {subgroup: {flag: allo_hsct, smooth: true}, cluster: false}
    allo_margins: {subgroup: {cases: [44, 133], non_cases: [248, 3994]}, cluster: false} # Stanzani et al. 2019
    allo_margins_as_is: {subgroup: {cases: [44, 133], non_cases: [248, 3994]}, cluster: false, recalibrate: false}
  modifiers: # ratio: the effect in neutropenic admissions over that in the others
    all_neutropenic: {by: prolonged_neutropenia, ratio: .inf}
    ratio_4: {by: prolonged_neutropenia, ratio: 4}
    homogeneous: {by: prolonged_neutropenia, ratio: 1}
    ratio_quarter: {by: prolonged_neutropenia, ratio: 0.25}
    all_non_neutropenic: {by: prolonged_neutropenia, ratio: 0}
    brunel: {by: prolonged_neutropenia, inside: -0.205315, outside: 1.872585} # as in Brunel et al. 2018
  scores: # beside clinical, ceiling (knows the true effects) and realised (uses the pooled medians)
    assumes_ratio_4: {modifier: ratio_4}
    assumes_ratio_quarter: {modifier: ratio_quarter}
    realised_global: {scheme: global}
    realised_profile: {scheme: profile}
    each_snp: {weights: {PTX3: PTX3, rs3816527: PTX3, rs1840680: PTX3}}
  scenarios: # each is a job of its own, and its lists are crossed. The first leads the report
    primary: {panel: [four, five], truth: [mean, predictive, median, upper], tables: [curve, accuracy]}
    attribution: {panel: [four, five], n_draws: 1000, tables: [attribution]}
    sampling: {truth: [median, upper, mean, predictive], tables: [studies]}
    strata:
      panel: [four, five]
      modifier: &six [all_neutropenic, ratio_4, homogeneous, ratio_quarter, all_non_neutropenic, brunel]
      scores: [assumes_ratio_4, assumes_ratio_quarter]
      n_draws: 1000
    power: {modifier: *six, truth: [median, upper], n_studies: 1000, tables: [interaction]}
    global_intercept: {panel: [four, five], scheme: global, comparator: [clinical, marginal]}
    scheme_stress:
      scheme: [profile, global]
      comparator: [clinical, marginal]
      modifier: [all_neutropenic, homogeneous, all_non_neutropenic]
      scale: [1, 2, 3, 4.9]
      truth: median
      scores: [realised_global, realised_profile]
      tables: [accuracy, flows]
    all_ancestries: {panel: five, effects: all_ancestries}
    cohorts: {population: [published, with_twins, refit_with_twins, ensemble]}
    cohorts_detail:
      population: [published, with_twins, refit_with_twins, ensemble]
      panel: five
      truth: mean
      n_draws: 600
      tables: [attribution]
    donor: {effects: donor, population: [allo_observed, allo_smoothed, allo_margins, allo_margins_as_is]}
    donor_sampling:
      effects: donor
      population: [allo_observed, allo_margins_as_is]
      truth: [median, upper]
      tables: [studies]
    linkage: {panel: [ptx3, unlinked], scheme: [profile, global], truth: median, scale: [1, 2, 3, 4, 5], tables: [accuracy]}
    linkage_ignored: {panel: linked, scheme: [profile, global], truth: median, scores: [each_snp], tables: [accuracy]}
