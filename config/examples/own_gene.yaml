# From a table of papers to a pooled odds ratio per copy. The example's papers and numbers are made up.
evidence:
  directory: data/evidence/example
  studies: made_up_studies.csv
  rows: made_up_rows.csv
  terms:
    # The risk allele on the forward strand, and how common it is. Leave `frequency` out if the rows have
    # genotype counts of controls, or if none of them pools two genotypes.
    MY_GENE: {risk: {rs0001: T}, frequency: 0.3}
  cautions: [The studies and their numbers are made up.]
