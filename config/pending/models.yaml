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
