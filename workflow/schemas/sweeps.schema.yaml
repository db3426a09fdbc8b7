description: How many loci, how strong and how well estimated, before a genetic score reaches the MCID.
type: object
default: null
additionalProperties: false
properties:
  thresholds:
    $ref: common.schema.yaml#/$defs/thresholds
    description: Risks at which a clinician would act. The first leads the report. By default `dca.thresholds`.
    maxItems: 20
    default: null
  replicates:
    description: Discovery studies drawn for each cell whose weights are estimated.
    type: integer
    minimum: 2
    maximum: 10000
    default: 32
  reliable_share:
    description: Share of discovery studies that must reach the MCID for a `reliable` frontier.
    type: number
    exclusiveMinimum: 0
    maximum: 1
    hint: For 80%, write 0.8.
    default: 0.8
  raf_limits:
    description: Lowest and highest frequency that `raf_spread` can give a locus.
    type: array
    minItems: 2
    maxItems: 2
    items: {$ref: "#/$defs/frequency"}
    default: [0.02, 0.5]
  discovery:
    description: The discovery study that `sigma` is turned into a size for.
    type: object
    additionalProperties: false
    default: {}
    properties:
      case_fraction:
        $ref: common.schema.yaml#/$defs/probability
        description: Share of its subjects who are cases.
        default: 0.5
  scenarios:
    description: Named grids of architectures, each a job of its own. The first leads the report.
    type: object
    maxProperties: 100
    propertyNames: {$ref: common.schema.yaml#/$defs/name}
    default:
      ceiling: {n_loci: {from: 1, to: 20}, odds_ratio: {from: 1.1, to: 3.0, by: 0.1}, raf: [0.1, 0.3, 0.5]}
    additionalProperties:
      description: Every key is an axis, which is a value, a list or `{from, to, by}`. The cells are their product.
      type: object
      additionalProperties: false
      properties:
        n_loci: {$ref: "#/$defs/n_loci"}
        odds_ratio: {$ref: "#/$defs/odds_ratio"}
        raf: {$ref: "#/$defs/raf"}
        scheme: {$ref: "#/$defs/scheme", default: profile}
        pathway_share: {$ref: "#/$defs/pathway_share", default: 1}
        centre: {$ref: "#/$defs/centre", default: pathway}
        sigma: {$ref: "#/$defs/sigma", default: 0}
        raf_spread: {$ref: "#/$defs/raf_spread", default: 0}
        candidates: {$ref: "#/$defs/candidates", default: 1}
        tag_r: {$ref: "#/$defs/tag_r", default: 1}
        linkage_rho: {$ref: "#/$defs/linkage_rho", default: 0}
        block_size: {$ref: "#/$defs/block_size", default: 4}
        estimation: {$ref: "#/$defs/estimation", default: marginal}
        equation: {$ref: "#/$defs/equation", default: baseline}
        population: {$ref: "#/$defs/population", default: cohort}
        variants:
          description: Named sets of axes that replace the scenario's; `{}` is the scenario as it stands.
          type: object
          maxProperties: 100
          propertyNames: {$ref: common.schema.yaml#/$defs/label}
          default: {}
          additionalProperties:
            description: Any of the scenario's axes.
            type: object
            additionalProperties: false
            properties:
              n_loci: {$ref: "#/$defs/n_loci"}
              odds_ratio: {$ref: "#/$defs/odds_ratio"}
              raf: {$ref: "#/$defs/raf"}
              scheme: {$ref: "#/$defs/scheme"}
              pathway_share: {$ref: "#/$defs/pathway_share"}
              centre: {$ref: "#/$defs/centre"}
              sigma: {$ref: "#/$defs/sigma"}
              raf_spread: {$ref: "#/$defs/raf_spread"}
              candidates: {$ref: "#/$defs/candidates"}
              tag_r: {$ref: "#/$defs/tag_r"}
              linkage_rho: {$ref: "#/$defs/linkage_rho"}
              block_size: {$ref: "#/$defs/block_size"}
              estimation: {$ref: "#/$defs/estimation"}
              equation: {$ref: "#/$defs/equation"}
              population: {$ref: "#/$defs/population"}
  polygenic:
    description: The benchmark of a normally distributed score. `{}` runs it with its defaults.
    type: object
    additionalProperties: false
    default: null
    properties:
      scheme: {$ref: "#/$defs/scheme", default: profile}
      or_per_sd:
        $ref: "#/$defs/or_per_sd"
        description: Odds ratios per SD of the true score.
        maxItems: 500
        default: {from: 1.05, to: 6, by: 0.05}
      curves_at:
        $ref: "#/$defs/or_per_sd"
        description: Odds ratios per SD at which the gain is also given against accuracy.
        minItems: 0
        maxItems: 12
        default: [2, 3, 4, 5]
      effective_loci:
        $ref: "#/$defs/axis"
        description: Numbers of independent loci over which a discovery study must estimate the score.
        maxItems: 10
        items: {type: integer, minimum: 1, maximum: 1000000000}
        default: [1000, 10000, 60000]
      studies:
        description: Real or planned discovery studies, whose accuracy is set beside the accuracy needed.
        type: object
        maxProperties: 10
        propertyNames: {$ref: common.schema.yaml#/$defs/label}
        default: {}
        additionalProperties:
          description: One study.
          type: object
          additionalProperties: false
          required: [subjects, cases]
          properties:
            subjects: {description: "Its size, cases included.", type: integer, minimum: 2, maximum: 1000000000}
            cases: {description: Its number of cases., type: integer, minimum: 1}

$defs:
  axis: {type: array, shorthand: list, minItems: 1, maxItems: 1000, uniqueItems: true}
  frequency: {type: number, minimum: 0.000001, maximum: 0.999999, hint: "It is a frequency; for 30%, write 0.3."}
  or_per_sd:
    $ref: "#/$defs/axis"
    items: {type: number, minimum: 1, maximum: 100, hint: "For a protective score, give 1 over its odds ratio."}
  n_loci:
    $ref: "#/$defs/axis"
    description: Number of causal loci. Required; at most 200 where weights are estimated.
    items: {type: integer, minimum: 1, maximum: 1000}
  odds_ratio:
    $ref: "#/$defs/axis"
    description: Odds ratio per risk allele. Required.
    items: {type: number, minimum: 0.001, maximum: 1000}
  raf:
    $ref: "#/$defs/axis"
    description: Risk-allele frequency. Required.
    items: {$ref: "#/$defs/frequency"}
  scheme:
    $ref: "#/$defs/axis"
    description: Recentring; `profile` holds each clinical risk, and `global` only the event rate.
    items: {type: string, enum: [profile, global]}
  pathway_share:
    $ref: "#/$defs/axis"
    description: Share of cases that arise through the pathway that the loci act on.
    items: {type: number, minimum: 0, maximum: 1}
  centre:
    $ref: "#/$defs/axis"
    description: What discovery estimates; the effect on the pathway, on the outcome, or on it with one intercept.
    items: {type: string, enum: [pathway, outcome, outcome_offset]}
  sigma:
    $ref: "#/$defs/axis"
    description: Standard error of one locus's estimated log odds ratio. 0 means that weights are known.
    items: {type: number, minimum: 0, maximum: 5}
  raf_spread:
    $ref: "#/$defs/axis"
    description: SD of the loci's log frequencies about `raf`.
    items: {type: number, minimum: 0, maximum: 5}
  candidates:
    $ref: "#/$defs/axis"
    description: Loci screened per locus kept, which brings false finds and the winner's curse.
    items: {type: integer, minimum: 1, maximum: 10000}
  tag_r:
    $ref: "#/$defs/axis"
    description: Correlation of each scored variant with its causal one.
    items: {type: number, minimum: 0, maximum: 1}
  linkage_rho:
    $ref: "#/$defs/axis"
    description: Correlation of the alleles of causal loci within a block.
    items: {type: number, minimum: 0, exclusiveMaximum: 1}
  block_size:
    $ref: "#/$defs/axis"
    description: Loci per linked block.
    items: {type: integer, minimum: 1, maximum: 8}
  estimation:
    $ref: "#/$defs/axis"
    description: Whether linked loci are estimated one at a time or a block at a time.
    items: {type: string, enum: [marginal, joint]}
  equation:
    $ref: "#/$defs/axis"
    description: The clinical model; the one in use, or `baseline.published`.
    items: {type: string, enum: [baseline, published]}
  population:
    $ref: "#/$defs/axis"
    description: Shares of the clinical profiles; the cohort's, or those of each member of the copula ensemble.
    items: {type: string, enum: [cohort, copula_ensemble]}
