// TensorFlow Lite's 32-bit fixed point. Qn is a number with n fraction bits.

import { away, clamp, product, up } from "./rounding.mjs";

export const INT32_MAX = 2 ** 31 - 1;

export const saturate = (value) => clamp(value, -(2 ** 31), INT32_MAX);

/** The Q31 product, ties toward +∞. */
export const multiply = (a, b) => up(product(a, b, 2 ** -31));

/** Divide by 2^bits, ties away from zero. */
export const shiftRight = (value, bits) => away(value / 2 ** bits);

/** [f, e] with `ratio = f·2^e` and `0.5 ≤ f < 1`. Zero gives [0, 0]. */
export function split(ratio) {
  if (ratio === 0) return [0, 0];
  let exponent = Math.floor(Math.log2(ratio)); // log2 may round up to a whole number.
  while (ratio >= 2 ** exponent) exponent++;
  return [ratio / 2 ** exponent, exponent];
}

/** [M, e] with `ratio ≈ M·2^(e − 31)`. */
export function quantizeMultiplier(ratio) {
  const [fraction, exponent] = split(ratio);
  const multiplier = away(fraction * 2 ** 31);
  return multiplier === 2 ** 31 ? limit(2 ** 30, exponent + 1) : limit(multiplier, exponent);
}

/** Keep an exponent within what a 32-bit shift can do. */
export const limit = (multiplier, exponent) =>
  exponent < -31 ? [0, 0] : [multiplier, Math.min(exponent, 30)];

/** exp(−1/4), exp(−1/2), … exp(−16), in Q31. */
const POWERS = [1672461947, 1302514674, 790015084, 290630308, 39332535, 720401, 242];
const EXP_MINUS_EIGHTH = 1895147668;
const THIRD = 715827883;

/** The exponential in Q31, of a value that is at most 0. */
export function exp(value, fractionBits) {
  if (value === 0) return INT32_MAX;
  const quarter = 2 ** (fractionBits - 2);
  const part = (value & (quarter - 1)) - quarter;
  const quarters = (part - value) / quarter;
  // A Taylor series around −1/8.
  const t = part * 2 ** (31 - fractionBits) + 2 ** 28;
  const square = multiply(t, t);
  const higher = shiftRight(multiply(square, square), 2) + multiply(square, t);
  const tail = shiftRight(multiply(higher, THIRD) + square, 1);
  return POWERS.reduce(
    (result, power, j) => (quarters & (1 << j) ? multiply(result, power) : result),
    EXP_MINUS_EIGHTH + multiply(EXP_MINUS_EIGHTH, t + tail),
  );
}

/** The reciprocal in Q29, of a value in Q31 from 1/2 to 1, by three of Newton's steps. */
export function reciprocal(value) {
  let guess = 1515870810 + multiply(value, -1010580540); // 48/17 − 32/17·value
  for (let step = 0; step < 3; step++) {
    guess += saturate(4 * multiply(guess, 2 ** 29 - multiply(value, guess)));
  }
  return guess;
}
