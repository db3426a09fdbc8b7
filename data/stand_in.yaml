# The recipe of the demo's simulated export (`cohort.data: synthetic`). Figures are credited in SOURCES.md.
file: boscore.xlsx
seed: 1
profiles: profile_admissions.csv
published: published_model.csv
admissions: 4078
incomplete: 567
twins: 49
# Patients by number of admissions. Only the total of the last four, 14 patients, is public.
patients: {1: 1000, 2: 407, 3: 231, 4: 132, 5: 78, 6: 50, 7: 33, 8: 8, 9: 3, 10: 2, 11: 1}
years: [2007, 2016]
subgroup: # allogeneic stem-cell transplant
  within: high_risk_chemo
  admissions: 272
  events: 43
  twins: 20
  threshold: 0.05
  share_above_threshold: 0.77
  code_column: recode2SCORE9
  code: 2
  date_column: DTMO
columns:
  row: id
  patient: IDIND
  admission: IDRICO
  name: Connome
  birth_date: Dnas
  age: AGEAMM
  ward: Reparto
  date: DRICEM
  year: yearDRICEM
  outcome: EORTC_PROV_PROB
  risk: pred
predictors:
  uncontrolled_malignancy: BOSCORE_8
  high_risk_chemo: BOSCORE_9
  high_dose_steroids: BOSCORE_6
  severe_lymphopenia: BOSCORE_11
  cmv: BOSCORE_15
  prolonged_neutropenia: BOSCORE_10
  prior_mould_disease: BOSCORE_4
