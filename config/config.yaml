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

figures: {width_in: 7, dpi: 300, formats: [png]} # add svg or pdf for a journal
