import { readFileSync } from "node:fs";

const saved = JSON.parse(readFileSync(new URL("weights.json", import.meta.url)));

function dense(values, { weights, bias }) {
  return weights.map((row, i) => row.reduce((sum, weight, j) => sum + weight * values[j], bias[i]));
}

const rescale = (sum) => (sum * 46603) >> 25;
const relu = (value) => Math.min(Math.max(value, 0), 127);

export function classify(samples, tap) {
  const hidden = dense(samples, saved.hidden).map(rescale).map(relu);
  tap?.("hidden", hidden);
  const scores = dense(hidden, saved.scores);
  tap?.("scores", scores);
  return scores.indexOf(Math.max(...scores));
}
