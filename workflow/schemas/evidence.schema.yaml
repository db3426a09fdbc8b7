type: "null"
default: null
