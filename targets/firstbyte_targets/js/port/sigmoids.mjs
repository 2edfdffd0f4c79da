// Logistic and tanh. Each takes the input's and output's scales, and maps steps to steps.

import {
  INT32_MAX, exp, quantizeMultiplier, reciprocal, saturate, shiftRight,
} from "./fixed_point.mjs";
import { away } from "./rounding.mjs";
import { double } from "./rules.mjs";

const { abs, floor, fround, sign } = Math;

/** As tflite-micro has them. */
export const fixedSigmoids = {
  logistic(input) {
    const curve = upperHalf(input, 27, (inverse) => 2 * inverse);
    return (steps) => shiftRight(steps < 0 ? INT32_MAX - curve(steps) : curve(steps), 23);
  },
  tanh(input) {
    const curve = upperHalf(input, 26, (inverse) => 4 * (inverse - 2 ** 29));
    return (steps) => shiftRight(sign(steps) * curve(steps), 24);
  },
};

/** As LiteRT has them. */
export const floatSigmoids = {
  logistic: inFloat32((value) => 1 / fround(1 + fround(Math.exp(-value)))),
  tanh: inFloat32(Math.tanh),
};

/** A curve at |x| in Q31, from 2 / (1 + exp(−|x|)) in Q29. One fraction bit less doubles x. */
function upperHalf(scale, fractionBits, finish) {
  const [multiplier, exponent] = quantizeMultiplier(scale * 2 ** 27);
  const toFixed = double([multiplier, exponent]);
  const radius = floor(15 * 2 ** (27 - exponent));
  return (steps) => {
    if (abs(steps) >= radius) return INT32_MAX;
    const exponential = exp(-abs(toFixed(steps)), fractionBits);
    return saturate(finish(reciprocal(floor((exponential + 2 ** 31) / 2))));
  };
}

function inFloat32(curve) {
  return (input, output) => (steps) =>
    away(fround(fround(curve(fround(steps * input))) * fround(1 / output)));
}
