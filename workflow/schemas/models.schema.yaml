description: Named comparisons of binary or ordinal models, each on one table.
type: object
default: null
maxProperties: 50
propertyNames: {$ref: common.schema.yaml#/$defs/name}
additionalProperties:
  type: [object, "null"]
  additionalProperties: false
  required: [data, formulas]
  properties:
    data: {$ref: "#/$defs/data"}
    encoding: {$ref: common.schema.yaml#/$defs/encoding}
    sheet: {$ref: common.schema.yaml#/$defs/sheet}
    simulated: {$ref: "#/$defs/simulated"}
    formulas:
      description: Each model's name and its formula, such as `death ~ rcs(age, 4) + sex`. All have one outcome.
      type: object
      minProperties: 1
      maxProperties: 20
      propertyNames: {$ref: common.schema.yaml#/$defs/label}
      additionalProperties: {type: string}
    outcome_levels: {$ref: "#/$defs/outcome_levels"}
    event_level: {$ref: "#/$defs/event_level"}
    levels: {$ref: "#/$defs/levels"}
    comparisons:
      description: Pairs [base, model]. By default the first formula meets each other one, with the smaller as the base.
      type: array
      default: null
      maxItems: 40
      uniqueItems: true
      items:
        type: array
        minItems: 2
        maxItems: 2
        uniqueItems: true
        items: {type: string}
        hint: Write each pair in its own brackets, as in [[base, model]].
    anova_groups:
      description: Named sets of variables to test together.
      type: object
      default: {}
      maxProperties: 100
      propertyNames: {$ref: common.schema.yaml#/$defs/label}
      additionalProperties: {$ref: "#/$defs/names", minItems: 1}
    bootstrap:
      description: Resamples for validation and calibration. 0 turns both off.
      type: integer
      minimum: 0
      maximum: 10000
      default: 200
    stratify:
      description: Whether validation resamples within outcome levels, so that none goes missing.
      type: boolean
      default: false
    interval: {$ref: common.schema.yaml#/$defs/interval, default: 0.95}
    penalty:
      description: The trace of penalised fits; off unless given.
      type: object
      default: null
      additionalProperties: false
      properties:
        models:
          $ref: "#/$defs/names"
          description: The models to trace. By default every one that has a term.
          default: null
        simple: {$ref: "#/$defs/penalties", description: Penalties on linear and factor columns.}
        nonlinear:
          $ref: "#/$defs/penalties"
          description: Penalties on the curved parts of splines and on interactions. Only those at or above `simple` are used.
    effects:
      description: Options for a variable's effect curve. Every variable gets a curve anyway.
      type: object
      default: {}
      propertyNames: {$ref: common.schema.yaml#/$defs/column}
      additionalProperties:
        type: object
        additionalProperties: false
        properties:
          range:
            description: Where the curve starts and ends. By default about ten rows are left out at each end.
            type: array
            minItems: 2
            maxItems: 2
            items: {type: number}
            default: null
          mark:
            description: Values to mark in the figures, such as a reference interval.
            type: array
            shorthand: list
            maxItems: 20
            items: {type: number}
            default: []
    decision:
      description: Decision curves; null turns them off.
      type: [object, "null"]
      default: {}
      additionalProperties: false
      properties:
        grid:
          $ref: "#/$defs/risks"
          description: Thresholds of the curves.
          minItems: 1
          maxItems: 10001
          default: {from: 0, to: 1, by: 0.001}
        bootstrap:
          description: Resamples for the bands. 0 leaves them empty.
          type: integer
          minimum: 0
          maximum: 10000
          default: 1000
        prevalence:
          $ref: common.schema.yaml#/$defs/probability
          description: For case-control data, the population's share of events.
          default: null
        risk_columns:
          $ref: "#/$defs/names"
          description: Columns of risks from 0 to 1, such as an existing score's, that get a curve too.
          maxItems: 20
          default: []
        mark:
          $ref: common.schema.yaml#/$defs/thresholds
          description: Thresholds that the figures mark and the report tabulates. They join the grid.
          minItems: 0
          maxItems: 20
          default: [0.05, 0.10]
        show:
          $ref: "#/$defs/risks"
          description: The lowest and highest threshold in the figures. By default up to where few patients are flagged.
          minItems: 2
          maxItems: 2
          default: null
$defs:
  data:
    $ref: common.schema.yaml#/$defs/file
    description: A .csv, .csv.gz or .xlsx file with a row per patient.
  simulated:
    description: Whether to label the results as simulated. The demo's files are recognised without it.
    type: boolean
    default: false
  names:
    type: array
    shorthand: list
    maxItems: 200
    uniqueItems: true
    items: {$ref: common.schema.yaml#/$defs/label}
  order:
    type: array
    minItems: 2
    maxItems: 50
    items: {type: [string, number, boolean]}
  outcome_levels:
    $ref: "#/$defs/order"
    description: The outcome's values, lowest first. Needed unless they are numbers, or true and false.
    default: null
  event_level:
    description: A risk is that of this outcome level or a higher one. By default the middle cut.
    type: [string, number, boolean]
    default: null
  levels:
    description: Each factor's levels, reference first. A column of numbers listed here is a factor.
    type: object
    default: {}
    propertyNames: {$ref: common.schema.yaml#/$defs/column}
    additionalProperties: {$ref: "#/$defs/order"}
  penalties:
    type: array
    shorthand: list
    minItems: 1
    maxItems: 101
    uniqueItems: true
    items: {type: number, minimum: 0, maximum: 1000000}
    default: {from: 0, to: 1, by: 0.1}
  risks:
    type: array
    shorthand: list
    items: {type: number, minimum: 0, maximum: 1, hint: "It is a probability; for 5%, write 0.05."}
