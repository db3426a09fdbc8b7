# Does one marker add to a model? The data are simulated; put your own table and formulas in their place.
models:
  light_chains:
    data: data/models/mgus_sim.csv
    outcome_levels: ["0-4%", "5-9%", "10-14%", ">15%"]
    formulas:
      base: outcome ~ rcs(m_protein, 4) + isotype
      with_marker: outcome ~ rcs(m_protein, 4) + isotype + rcs(log(flc_ratio), 4)
    decision: {grid: {from: 0.01, to: 0.40, by: 0.005}, mark: [0.10, 0.20]}
