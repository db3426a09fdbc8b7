description: Decision curves of the clinical model.
type: [object, "null"]
default: {}
additionalProperties: false
properties:
  thresholds:
    $ref: common.schema.yaml#/$defs/thresholds
    description: Risks at which a clinician would act. The first leads the report.
    default: [0.05, 0.10, 0.20]
  grid:
    $ref: common.schema.yaml#/$defs/thresholds
    description: Thresholds of the curve.
    default: {from: 0.01, to: 0.30, by: 0.001}
  mcid_fraction:
    description: The gain that would matter, as a share of the model's true positives.
    type: number
    exclusiveMinimum: 0
    maximum: 1
    hint: For 20%, write 0.2.
    default: 0.20
