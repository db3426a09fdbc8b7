# A meta-analysis of published counts needs no cohort. Does its answer depend on the prior?
meta:
  weak:
    data: data/meta/adnex_six.csv
    threshold: 0.10
  wishart:
    data: data/meta/adnex_six.csv
    threshold: 0.10
    prior: {type: wishart}
