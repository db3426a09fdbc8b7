"use strict";
// Fills in each risk calculator of the page. Its equations are data, written by analyses/paper/report_calculator.py.

const OPERATIONS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "^": (a, b) => a ** b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "&": (a, b) => a !== 0 && b !== 0,
  "|": (a, b) => a !== 0 || b !== 0,
  negate: (a) => -a,
  log: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  log1p: Math.log1p,
  sqrt: Math.sqrt,
  exp: Math.exp,
  abs: Math.abs,
  logit: (p) => Math.log(p / (1 - p)),
  pmin: Math.min,
  pmax: Math.max,
};

// NaN wherever any step leaves the transform's domain.
function transformed(tree, x) {
  if (typeof tree === "number") return tree;
  const [operator, ...branches] = tree;
  if (operator === "variable") return x;
  const values = branches.map((branch) => transformed(branch, x));
  const result = Number(OPERATIONS[operator](...values));
  return [...values, result].every(Number.isFinite) ? result : NaN;
}

function partValue(part, fields) {
  const { value, type } = fields[part.field];
  if (value === "" && type === "number") return NaN;
  if ("level" in part) return Number(type === "number" ? Number(value) === Number(part.level) : value === part.level);
  const x = transformed(part.transform, Number(value));
  if (!part.cubics) return x;
  return part.cubics.reduce((sum, [knot, coefficient]) => sum + coefficient * Math.max(x - knot, 0) ** 3, 0);
}

function scoreOf(equation, fields) {
  let score = equation.intercept;
  for (const term of equation.terms) {
    score += term.parts.reduce((product, part) => product * partValue(part, fields), term.slope);
  }
  return score;
}

// Of those still free of both causes, each step takes some, and shares them between the causes by their hazards.
// The formula is in survival/absolute_risk.py.
function competingRisk(scores, steps) {
  const [own, other] = scores.map((score) => Math.exp(Math.min(Math.max(score, -300), 300)));
  let risk = 0;
  for (const [ownBefore, otherBefore, ownStep, otherStep] of steps) {
    const free = Math.exp(-own * ownBefore - other * otherBefore);
    const hazard = own * ownStep + other * otherStep;
    risk += free * -Math.expm1(-hazard) * ((own * ownStep) / hazard);
  }
  return risk;
}

function riskOf(model, fields) {
  const score = scoreOf(model, fields);
  if (model.competing) return competingRisk([score, scoreOf(model.competing, fields)], model.steps);
  return model.ofHazard ? -Math.expm1(-Math.exp(score)) : 1 / (1 + Math.exp(-score));
}

// With as many decimals as it takes to stay on its own side of the threshold.
function percent(risk, threshold) {
  if (risk < 0.001 && !(threshold < 0.001)) return "under 0.1%";
  if (risk > 0.999 && !(threshold > 0.999)) return "over 99.9%";
  let decimals = 1;
  while (decimals < 6 && (100 * risk).toFixed(decimals) / 100 >= threshold !== risk >= threshold) decimals += 1;
  return `${(100 * risk).toFixed(decimals)}%`;
}

function answer(model, fields, risk, threshold) {
  if (Number.isNaN(risk)) {
    const faulty = model.terms.flatMap((term) => term.parts).find((part) => Number.isNaN(partValue(part, fields)));
    if (!faulty) return "no risk for these values.";
    const field = fields[faulty.field];
    return `no risk, since ${field.dataset.title} ${field.value === "" ? "needs a number" : "cannot have that value"}.`;
  }
  const shown = percent(risk, threshold);
  if (!(threshold > 0 && threshold < 1)) return `${shown}. For a decision, give a threshold between 0 and 100%.`;
  return risk >= threshold ? `${shown}, at or above the threshold: act.` : `${shown}, below the threshold: do not act.`;
}

function isUnusual(field) {
  const value = field.valueAsNumber;
  return value < Number(field.dataset.low) || value > Number(field.dataset.high);
}

function update(calculator) {
  const fields = [...calculator.querySelectorAll("[data-title]")];
  const threshold = calculator.querySelector(".threshold").valueAsNumber / 100;
  for (const output of calculator.querySelectorAll("output")) {
    const model = JSON.parse(output.dataset.model);
    const risk = riskOf(model, fields);
    output.dataset.risk = risk;
    output.textContent = answer(model, fields, risk, threshold);
  }
  const unusual = fields.filter(isUnusual).map((field) => field.dataset.title);
  calculator.querySelector(".unusual").textContent = unusual.length
    ? `Outside the usual range, where the model has seen few patients or none: ${unusual.join(", ")}.`
    : "";
}

for (const calculator of document.querySelectorAll(".calculator")) {
  calculator.addEventListener("input", () => update(calculator));
  update(calculator);
}
// A browser may restore what was typed after the script has run.
addEventListener("pageshow", () => document.querySelectorAll(".calculator").forEach(update));
