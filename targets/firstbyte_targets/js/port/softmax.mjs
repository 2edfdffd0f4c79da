import {
  exp, multiply, quantizeMultiplier, reciprocal, saturate, shiftRight, split,
} from "./fixed_point.mjs";
import { RANGES } from "./tensor.mjs";

/** Along the last axis. */
export function softmax({ inputs: [{ shape, scale }], output: { dtype }, beta }) {
  const depth = shape.at(-1);
  const [low, high] = RANGES[dtype];
  const [multiplier, left] = quantizeMultiplier(Math.min(beta * scale * 2 ** 26, 2 ** 30 - 1));
  const radius = Math.floor((31 * 2 ** 26) / 2 ** left);
  // By how far a code lies below the largest of its row.
  const exponentials = Int32Array.from({ length: 256 }, (_, gap) =>
    gap <= radius ? exp(multiply(-gap * 2 ** left, multiplier), 26) : 0,
  );

  return (output, input) => {
    for (let start = 0; start < input.length; start += depth) {
      const row = input.subarray(start, start + depth);
      const largest = row.reduce((a, b) => Math.max(a, b));
      const sum = row.reduce((sum, code) => sum + shiftRight(exponentials[largest - code], 12), 0);
      const [fraction, bits] = split(sum);
      const inverse = saturate(2 * reciprocal(Math.floor(fraction * 2 ** 31)));
      row.forEach((code, i) => {
        const share = shiftRight(multiply(inverse, exponentials[largest - code]), bits + 3);
        output[start + i] = Math.min(low + share, high);
      });
    }
  };
}
