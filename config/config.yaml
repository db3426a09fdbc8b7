# The demo: would genotype improve a clinical score for invasive mould disease?
# Delete a section to switch it off. docs/config.md lists every key; config/examples/ has shorter studies.
seed: 1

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
  flags:
    allo_hsct: [{column: recode2SCORE9, equals: 2}, {column: DTMO, present: true}]

disclosure: {min_cell: 5} # your institution's smallest publishable count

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

figures: {width_in: 7, dpi: 300, formats: [png]} # add svg or pdf for a journal
