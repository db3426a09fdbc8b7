# Pieces that several sections share.
$defs:
  column: {type: string, minLength: 1}
  file: {type: string, minLength: 1, format: file}
  name:
    type: string
    pattern: "^[a-z][a-z0-9_]*$"
    hint: A name is lower-case letters, digits and underscores, and starts with a letter.
  label: {type: string, minLength: 1}
  encoding:
    description: Encoding of `data` if it is a text file, such as cp1252. By default the top-level `encoding`.
    type: string
    format: encoding
    default: null
  sheet:
    description: Sheet of `data` if it is a workbook. By default the visible one that holds the columns.
    type: string
    default: null
  probability:
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    hint: It is a probability; for 5%, write 0.05.
  interval:
    description: Coverage of the intervals.
    type: number
    minimum: 0.5
    exclusiveMaximum: 1
    hint: For 90%, write 0.9.
  thresholds:
    type: array
    shorthand: list
    minItems: 1
    maxItems: 1001
    uniqueItems: true
    items: {$ref: "#/$defs/probability"}
