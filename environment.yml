# micromamba create -f environment.yml, from the top of the checkout.
name: netgain
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - numpy
  - scipy
  - pandas
  - statsmodels
  - matplotlib-base
  - pytest
  - pip
  - pip:
      - snakemake>=9.27,<10 # not on conda-forge
      - -e .[formats]
