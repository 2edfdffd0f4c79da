// The rule of each operator, under each arithmetic.

import { fixedSigmoids, floatSigmoids } from "./sigmoids.mjs";
import {
  double, float32, float64, fromRatio, shortMultiplier, single, ztaq, ztaqUnrounded,
} from "./rules.mjs";

const { fround } = Math;

/** @typedef {import("./rules.mjs").Scaler} Scaler */

/**
 * @callback Weighted A scaler for each of the weights' scales.
 * @param {number} input
 * @param {number[]} weights
 * @param {number} output
 * @returns {Scaler[]}
 */

/**
 * @typedef {object} Arithmetic
 * @property {Weighted} conv
 * @property {Weighted} depthwise
 * @property {Weighted} dense
 * @property {(multiplierAndExponent: number[]) => Scaler} fixed For the layers without weights.
 * @property {(ratio: number) => number} hardSwishRatio The precision of its ratios.
 * @property {typeof fixedSigmoids} sigmoids
 */

const byChannel = (rule) => (input, weights, output) =>
  weights.map((weight) => rule((input * weight) / output));

const inFloat32 = (input, weights, output) =>
  weights.map((weight) => float32(fround(fround(input * weight) / output)));

function withSharedShift(input, weights, output) {
  const largest = (input * weights.reduce((a, b) => Math.max(a, b))) / output;
  const rule = (ratio) => ztaqUnrounded(shortMultiplier(ratio, largest));
  return byChannel(rule)(input, weights, output);
}

const weighted = (rule) => ({ conv: rule, depthwise: rule, dense: rule });

const tflm = {
  ...weighted(byChannel(fromRatio(double))),
  fixed: double,
  hardSwishRatio: (ratio) => ratio,
  sigmoids: fixedSigmoids,
};

/** @type {Record<string, Arithmetic>} */
export const ARITHMETICS = {
  float32: { ...tflm, ...weighted(inFloat32) },
  tflm,
  litert: { ...tflm, dense: byChannel(float64), hardSwishRatio: fround, sigmoids: floatSigmoids },
  single: { ...tflm, ...weighted(byChannel(fromRatio(single))), fixed: single },
  ztaq: { ...tflm, ...weighted(byChannel((ratio) => ztaq(shortMultiplier(ratio)))) },
  "ztaq-v0": { ...tflm, ...weighted(withSharedShift) },
  "ztaq-v1": { ...tflm, ...weighted(byChannel((ratio) => ztaqUnrounded(shortMultiplier(ratio)))) },
};
