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
      (scenario donor_fisher_a).
    - >-
      Rows count as a whole cohort by their wording, which admits Fisher 2017's recipient rows and not its donor
      rows. That alone leaves CD209 without donor evidence; donor_all_rows admits them all.
    - >-
      Fischer 2016 and the first cohort of Schnetzke 2024 seem to be the same 186 patients, whom strand_grade_c
      and any_strand_grade count twice.
    - >-
      Tang 2020 and Tanpaibule 2020 are mapped with European haplotypes. Brunel 2018's rs3816527 group is the size
      expected of the major allele's homozygotes, not the minor's. CLEC7A_AG takes the effect of CLEC7A as known.
    - >-
      The linkage counts total twice the chromosomes sampled, so only the direction of linkage.csv can be trusted.
