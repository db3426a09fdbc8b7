# No patient rows at all: how the predictors may go together, from a paper's equation and counts.
baseline: {published: data/published_model.csv}
copula: {}
