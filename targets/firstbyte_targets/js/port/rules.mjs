// The rules that multiply an integer by a ratio of scales. Each one makes a `Scaler`.

import { limit, multiply, quantizeMultiplier, saturate, split } from "./fixed_point.mjs";
import { away, product, up } from "./rounding.mjs";

const { floor, fround, max, min, trunc } = Math;

/** @typedef {(value: number) => number} Scaler Its result is whole, but not yet clamped. */

/** The powers of two that an exponent stands for, before and after the multiplier. */
const shifts = (exponent) => [2 ** max(exponent, 0), 2 ** min(exponent, 0)];

/** Two roundings: ties up, then ties away from zero. */
export function double([multiplier, exponent]) {
  const [left, right] = shifts(exponent);
  return (value) => away(multiply(saturate(value * left), multiplier) * right);
}

/** One rounding, ties up. */
export function single([multiplier, exponent]) {
  const [left, right] = shifts(exponent);
  const unit = right / 2 ** 31;
  return (value) => up(product(saturate(value * left), multiplier, unit));
}

export const float64 = (ratio) => (value) => away(value * ratio);

/** JavaScript computes in float64, so every step is rounded by hand. */
export const float32 = (ratio) => (value) => {
  const scaled = fround(fround(value) * ratio);
  return trunc(fround(scaled >= 0 ? scaled + 0.5 : scaled - 0.5));
};

/** A fixed-point rule, made to take a ratio. */
export const fromRatio = (rule) => (ratio) => rule(quantizeMultiplier(ratio));

/** [M, e] with `ratio ≈ M·2^(e − 15)`. The exponent is that of `leader`. */
export function shortMultiplier(ratio, leader = ratio) {
  const exponent = split(leader)[1];
  return limit(min(away(ratio * 2 ** (15 - exponent)), 32767), exponent);
}

/** ZTA-Q's two roundings. With a 16-bit multiplier, float64 holds the product. */
export function ztaq([multiplier, exponent]) {
  const [left, right] = shifts(exponent);
  return (value) => away(up((saturate(value * left) * multiplier) / 2 ** 15) * right);
}

/** The same with plain arithmetic shifts. */
export function ztaqUnrounded([multiplier, exponent]) {
  const [left, right] = shifts(exponent);
  return (value) => floor(((saturate(value * left) * multiplier) / 2 ** 15) * right);
}
