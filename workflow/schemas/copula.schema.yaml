description: The predictors' joint distribution, modelled from the counts in `baseline.published` alone.
type: object
default: null
additionalProperties: false
$defs:
  group: {type: array, shorthand: list, minItems: 1, items: {type: string}}
  correlation: {type: number, minimum: -1, maximum: 1}
properties:
  prevalence:
    $ref: common.schema.yaml#/$defs/probability
    description: The paper's event rate. By default that of its counts.
    default: null
  auc:
    $ref: common.schema.yaml#/$defs/probability
    description: The paper's AUC, as one more target.
    default: null
  auc_se: {description: Its standard error., type: number, exclusiveMinimum: 0, maximum: 0.5, default: null}
  structures:
    description: Correlation structures, each a set of named parameters. `independent` is always added.
    type: object
    minProperties: 1
    maxProperties: 20
    default: {exchangeable: {rho: {within: all}}}
    propertyNames: {$ref: common.schema.yaml#/$defs/name}
    additionalProperties:
      type: object
      maxProperties: 30
      propertyNames: {$ref: common.schema.yaml#/$defs/label}
      additionalProperties:
        type: object
        additionalProperties: false
        properties:
          within:
            $ref: "#/$defs/group"
            description: The parameter adds to every pair of these predictors, or of `all`.
            default: null
          between:
            description: Or to every pair with one predictor from each of two groups.
            type: array
            minItems: 2
            maxItems: 2
            items: {$ref: "#/$defs/group"}
            default: null
          lower: {$ref: "#/$defs/correlation", description: Its least value., default: 0}
          upper: {$ref: "#/$defs/correlation", description: Its greatest value., default: 0.9}
          value: {$ref: "#/$defs/correlation", description: Fixes it., default: null}
  ensemble:
    description: Matrices that fit the paper about equally well.
    type: object
    additionalProperties: false
    default: {}
    properties:
      structure:
        description: The structure to sample, and to use in later sections. By default the last with a free parameter.
        type: string
        default: null
      members: {description: Draws kept for later sections., type: integer, minimum: 2, maximum: 1000, default: 150}
