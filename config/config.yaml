# The demo: would genotype improve a clinical score for invasive mould disease?
# Delete a section to switch it off. docs/config.md lists every key; config/examples/ has shorter studies.
seed: 1

labels: # the reader's words in the report and the figures
  outcome: invasive mould disease
  row: admission
  uncontrolled_malignancy: Uncontrolled malignancy
  high_risk_chemo: High-risk chemotherapy
  high_dose_steroids: High-dose steroids
  severe_lymphopenia: Severe lymphopenia
  cmv: Cytomegalovirus
  prolonged_neutropenia: Prolonged neutropenia
  prior_mould_disease: Prior mould disease
  allo_hsct: Allogeneic transplant
  adnex: ADNEX
  m_protein: M-protein
  flc_ratio: Free light chain ratio
  mgus: MGUS
  crp: CRP
  sbp: Systolic pressure
  igg: IgG
  iga: IgA
  igm: IgM
  marker: marker X
  status: relapse
  linear_ig: the model with linear immunoglobulins
  full: the model with splines throughout
  m_linear: the model with linear M-protein
  m_3: the model with 3 knots for M-protein
  m_5: the model with 5 knots for M-protein
  validation: death in two hospitals
  gaps: death, with gaps in the data
  elsewhere: the other hospital
  v1: first structure
  v2: second structure
  v2_capped: second structure, capped
  rho_A: Marrow predictors
  d_malig_chemo: Malignancy with chemotherapy
  d_chemo_neut: Chemotherapy with neutropenia
  d_neut_lymph: Neutropenia with lymphopenia
  d_chemo_lymph: Chemotherapy with lymphopenia
  rho_A_steroid: Marrow predictors with steroids
  rho_A_cmv: Marrow predictors with CMV
  rho_steroid_cmv: Steroids with CMV
  rho_prior: Prior mould disease with all
  fisher_2017: Fisher 2017
  all_neutropenic: effect only with neutropenia
  ratio_4: four times as strong with neutropenia
  homogeneous: the same effect in everyone
  ratio_quarter: a quarter as strong with neutropenia
  all_non_neutropenic: effect only without neutropenia
  brunel: as in Brunel 2018
  four: four variants
  five: five variants
  CLEC7A_AG: CLEC7A (A-G)

cohort:
  data: synthetic # simulated patients; or a path, such as data/private/boscore.xlsx
  patient: IDIND
  admission: IDRICO
  date: DRICEM
  date_format: "%m/%d/%Y"
  outcome: EORTC_PROV_PROB
  predictors: # name in the results: column in the file
    uncontrolled_malignancy: BOSCORE_8
    high_risk_chemo: BOSCORE_9
    high_dose_steroids: BOSCORE_6
    severe_lymphopenia: BOSCORE_11
    cmv: BOSCORE_15
    prolonged_neutropenia: BOSCORE_10
    prior_mould_disease: BOSCORE_4
  incomplete: drop # as the study did; by default, gaps in predictors are imputed
  flags:
    allo_hsct: [{column: recode2SCORE9, equals: 2}, {column: DTMO, present: true}]

disclosure: {min_cell: 5} # patients' counts in results/ are rounded to this; 1 makes it exact, like work/exact/

baseline:
  published: data/published_model.csv
  bootstrap: 2000
  interval: 0.90

dca:
  thresholds: [0.05, 0.10, 0.20] # 5% means that one case found is worth 19 needless treatments
  grid: {from: 0.01, to: 0.30, by: 0.001}
  mcid_fraction: 0.20 # a marker matters if it finds 20% more cases at no more false positives

copula: # what could be said from the paper's margins alone
  prevalence: 0.033
  auc: 0.85
  auc_se: 0.005102040816 # a 95% interval 0.02 wide
  structures: # each parameter adds to the latent correlation of its pairs
    exchangeable:
      rho: {within: all, value: 0.30}
    v1: &v1
      rho_A: {within: &marrow [uncontrolled_malignancy, high_risk_chemo, severe_lymphopenia, prolonged_neutropenia], upper: 0.8}
      d_malig_chemo: {within: [uncontrolled_malignancy, high_risk_chemo], upper: 0.5}
      d_chemo_neut: {within: [high_risk_chemo, prolonged_neutropenia], upper: 0.5}
      d_neut_lymph: {within: [prolonged_neutropenia, severe_lymphopenia], upper: 0.5}
      rho_A_steroid: {between: [*marrow, high_dose_steroids], upper: 0.8}
      rho_A_cmv: {between: [*marrow, cmv], upper: 0.8}
      rho_steroid_cmv: {within: [high_dose_steroids, cmv], upper: 0.8}
      rho_prior: {between: [prior_mould_disease, all], upper: 0.5}
    v2_capped:
      <<: *v1
      d_chemo_lymph: {within: [high_risk_chemo, severe_lymphopenia], upper: 0.5}
    v2:
      <<: *v1
      d_chemo_neut: {within: [high_risk_chemo, prolonged_neutropenia], upper: 0.7}
      d_neut_lymph: {within: [prolonged_neutropenia, severe_lymphopenia], upper: 0.7}
      d_chemo_lymph: {within: [high_risk_chemo, severe_lymphopenia], upper: 0.7}
  ensemble: {structure: v2, members: 150}

evidence: # published associations, pooled to one odds ratio per copy of each term
  directory: data/evidence # the file names are relative to this
  studies: studies.csv
  rows: [associations.csv, associations_added.csv]
  haplotypes: haplotype_counts.csv # needed only by terms that have a block
  allele_frequencies: allele_frequencies.csv
  corrections: corrections.csv # the transcription is never edited: each change is listed here with its reason
  strand: strand.csv # how sure each study's strand is, where the alleles (A/T, C/G) cannot show it
  printed_checks: printed_checks.csv
  linkage: linkage_counts.csv
  prisma: prisma.csv
  population: european
  rescale: ipf # move the haplotype counts to the allele frequencies of a larger sample; or dprime, or none
  whole_cohort_phrases: [whole cohort, all episodes, patients tested, HSCT donors] # as these papers word it
  prior: {mu_sd: 1.0, tau_scale: 0.5} # on log odds ratios; with a few studies, tau_scale matters
  interval: 0.90
  n_draws: 4000
  selection: # a term overrides these, and a scenario overrides both
    genotype: recipient
    hazard_ratios: false
    strand_grades: [A, B]
    exclude_studies: [herrero_2018] # its main endpoint counts colonisation as disease
  terms: # a term is every haplotype that has all the `risk` alleles; `snps` lists its proxies, best first
    PTX3: {block: PTX3, risk: {rs2305619: A}, snps: [rs2305619, rs1840680], counts_model: trend}
    CLEC7A: {block: CLEC7A, risk: {rs16910526: C}, snps: [rs16910526]}
    CLEC7A_AG: # G at rs7309123, apart from the haplotype that the term above already counts
      block: CLEC7A
      risk: {rs16910526: A, rs7309123: G}
      snps: [rs7309123]
      holding: [CLEC7A]
      other_ancestries: false
    TLR4: {block: TLR4, risk: {rs4986790: G, rs4986791: T}, snps: [rs4986790, rs4986791]}
    CD209: {block: CD209, risk: {rs4804800: G}, snps: [rs4804800, rs7248637]}
    IL10: {risk: {rs1800896: C}, snps: [rs1800896]} # one SNP needs no block
    IFNG: {risk: {rs2069705: G}, snps: [rs2069705]}
  scenarios: # the layer can use those that have draws
    primary: {min_or_studies: 3, draws: true} # with fewer than 3 studies, hazard ratios are admitted too
    donor: {genotype: donor, hazard_ratios: true, exclude_studies: [], draws: true}
    hazard_ratios: {hazard_ratios: true}
    european: {other_ancestries: false}
    second_snp:
      terms: [PTX3, TLR4, CD209]
      snps: {PTX3: [rs3816527], TLR4: [rs4986791], CD209: [rs7248637]}
    without_brunel: {terms: [PTX3], exclude_studies: [herrero_2018, brunel_2018]}
    with_herrero: {terms: [PTX3], exclude_studies: []}
    with_herrero_aspergillosis:
      terms: [PTX3]
      exclude_studies: []
      set: # edits that hold in this scenario only
        - {where: {study_id: herrero_2018}, whole_cohort: "no"}
        - {where: {row_id: herrero_2018_06}, whole_cohort: "yes"}
    de_boer_as_recipient:
      terms: [TLR4, IL10]
      set: [{where: {study_id: de_boer_2011}, genotype_source: recipient}]
    all_ancestries: {terms: [CLEC7A_AG], other_ancestries: true, own_population: true, draws: true}
    east_asian:
      terms: [CLEC7A_AG]
      other_ancestries: true
      own_population: true
      only_studies: [chen_2019, tanpaibule_2020]
    all_ancestries_european_table: {terms: [CLEC7A_AG], other_ancestries: true}
    strand_grade_c: {terms: [CLEC7A_AG], strand_grades: [A, B, C]}
    any_strand_grade: {terms: [CLEC7A_AG], strand_grades: [A, B, C, D], other_ancestries: true, own_population: true}
    donor_fisher_a: &fisher_a # the other reading of Fisher 2017's alleles
      terms: [PTX3]
      genotype: donor
      hazard_ratios: true
      draws: true
      set: [&allele_a {where: {row_id: fisher_2017_01}, effect_allele: A, other_allele: G}]
    donor_fisher_a_cunha_discovery:
      <<: *fisher_a
      draws: false
      set: [*allele_a, {where: {row_id: cunha_2014_01}, rsid: rs2305619}]
    donor_fisher_a_cunha_confirmation:
      <<: *fisher_a
      draws: false
      set: [*allele_a, {where: {row_id: cunha_2014_02}, rsid: rs2305619}]
    donor_all_rows: # every donor result, however its subgroup is worded
      genotype: donor
      hazard_ratios: true
      set:
        - {where: {study_id: cunha_2014}, rsid: rs2305619}
        - {where: {study_id: de_boer_2011}, genotype_source: donor}
        - {where: {study_id: [fisher_2017, lupianez_2015, cunha_2017]}, whole_cohort: "yes"}
  differences:
    - {term: CLEC7A_AG, scenario: east_asian, minus: primary}
  cautions: # printed in the report; replace them with your own review's
    - >-
      This evidence is for demonstration. It was copied from another project's extraction by a language model,
      without opening the papers, and is not a checked systematic review.
    - >-
      The donor effect of PTX3 is 0.90 if Fisher 2017 reports the G allele, as assumed, and 1.25 if it reports A
      (scenario “donor_fisher_a”).
    - >-
      Rows count as a whole cohort by their wording, which admits Fisher 2017's recipient rows and not its donor
      rows. That alone leaves CD209 without donor evidence; the scenario “donor_all_rows” admits them all.
    - >-
      Fischer 2016 and the first cohort of Schnetzke 2024 seem to be the same 186 patients, whom the scenarios
      “strand_grade_c” and “any_strand_grade” count twice.
    - >-
      Tang 2020 and Tanpaibule 2020 are mapped with European haplotypes. Brunel 2018's rs3816527 group is the size
      expected of the major allele's homozygotes, not the minor's. CLEC7A_AG takes the effect of CLEC7A as known.
    - >-
      The linkage counts total twice the chromosomes sampled, so only the direction of linkage.csv can be trusted.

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

models:
  # Which laboratory markers predict bone-marrow plasma cells in MGUS, and in what form?
  mgus:
    data: data/models/mgus_sim.csv # simulated patients
    outcome_levels: ["0-4%", "5-9%", "10-14%", ">15%"] # lowest first; over two levels means proportional odds
    event_level: "10-14%" # a "risk" is that of this level or a higher one
    levels: {isotype: [Other, IgA, IgG, Light-chain]} # the first is the reference
    formulas: # rcs(x, 4) is a restricted cubic spline with four knots
      full: outcome ~ rcs(igg, 4) + rcs(iga, 4) + rcs(igm, 4) + rcs(m_protein, 4) + rcs(flc_ratio, 4) + isotype
      linear_ig: outcome ~ igg + iga + igm + rcs(m_protein, 4) + rcs(flc_ratio, 4) + isotype
      m_5: outcome ~ igg + iga + igm + rcs(m_protein, 5) + rcs(flc_ratio, 4) + isotype
      m_3: outcome ~ igg + iga + igm + rcs(m_protein, 3) + rcs(flc_ratio, 4) + isotype
      m_linear: outcome ~ igg + iga + igm + m_protein + rcs(flc_ratio, 4) + isotype
    # Each pair is [base, model]. The first leads the report.
    comparisons: [[linear_ig, full], [m_linear, linear_ig], [linear_ig, m_5], [m_3, linear_ig]]
    anova_groups: {immunoglobulins: [igg, iga, igm]} # tested together
    penalty: {models: [full]} # would shrinkage help?
    effects: {igg: {mark: [6.1, 15.7]}} # lines in the figures; every variable gets a curve anyway
    decision: {mark: [0.05, 0.10], show: [0, 0.25]} # 5% means that one case found is worth 19 needless biopsies
  # Is a published equation useful in another hospital, and does our own model with a marker do better there?
  validation:
    data: data/validation/clinic.csv # simulated patients
    patient: patient # some were admitted twice, so whole patients are resampled
    formulas: {with_marker: death ~ age + sex + stage + log(crp) + marker}
    equations: # taken as given; `risk_columns` does the same for risks that the table already holds
      published: {intercept: -5.3, age: 0.03, stage=II: 0.5, stage=III: 1.1, log(crp): 0.55}
    validate_on: {elsewhere: data/validation/elsewhere.csv}
    subgroups: sex
    comparisons: [[published, with_marker]]
    decision: {mark: [0.2, 0.3], tests_per_case: 100} # one case found is worth 100 tests
  # Does a marker add where half the rows have gaps? They are imputed; `incomplete: drop` would leave them out.
  gaps:
    data: data/validation/gaps.csv # simulated patients
    formulas:
      base: death ~ age + sbp + smoker + stage
      with_marker: death ~ age + sbp + smoker + stage + marker
    decision: {mark: [0.2, 0.3], tests_per_case: 100}
  # Does a marker help to predict relapse within 720 days, when some patients die first and others are lost?
  relapse:
    data: data/survival/relapse_sim.csv # simulated patients
    patient: patient # some have several admissions
    survival: {time: days, horizon: 720, event: relapse, competing: [died]} # the other status, alive, is censored
    formulas: # Cox models, one for each cause
      base: status ~ rcs(age, 3) + stage + treated
      with_marker: status ~ rcs(age, 3) + stage + treated + log(marker)
    validate_on: {external: data/survival/relapse_sim_external.csv} # older patients, simulated too
    decision: {grid: {from: 0.05, to: 0.8, by: 0.01}, mark: [0.3, 0.5]}

sum_scores:
  # May five comorbidities simply be counted, or does each need its own weight?
  comorbidity:
    data: data/sum_scores/surgery_sim.csv # simulated patients
    outcome: D30
    components: [CPD, Cardio, Diabetes, Liver, Renal] # one point each, unless `weights` says otherwise
    score: COMORBI # checked against the sum; leave it out if your table has no such column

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

sample_size: # how many patients would the next studies need? No data are read
  new_score: {purpose: development, prevalence: 0.033, parameters: 12, auc: 0.85}
  elsewhere: {purpose: validation, prevalence: 0.033, auc: 0.85, widths: {oe_ratio: 0.4, calibration_slope: 0.3}}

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

figures: {width_in: 7, dpi: 300, formats: [png]} # add svg or pdf for a journal
