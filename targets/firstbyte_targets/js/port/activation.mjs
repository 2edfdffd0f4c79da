// Functions of one code. Each maps steps above one zero point to steps above the other.

import { unary } from "./elementwise.mjs";
import { quantizeMultiplier, shiftRight } from "./fixed_point.mjs";
import { clamp, up } from "./rounding.mjs";
import { fromRatio } from "./rules.mjs";

const FUNCTIONS = {
  relu: (input, output, { fixed }) => fromRatio(fixed)(input / output),
  leaky_relu: leakyRelu,
  hard_swish: hardSwish,
  logistic: (input, output, { sigmoids }) => sigmoids.logistic(input, output),
  tanh: (input, output, { sigmoids }) => sigmoids.tanh(input, output),
};

export function activation(layer, arithmetic) {
  const { inputs: [input], output, alpha } = layer;
  return unary(layer, FUNCTIONS[layer.function](input.scale, output.scale, arithmetic, alpha));
}

function leakyRelu(input, output, { fixed }, alpha) {
  const [above, below] = [input / output, (input * alpha) / output].map(fromRatio(fixed));
  return (steps) => (steps < 0 ? below : above)(steps);
}

/** x·clamp(x/6 + 1/2, 0, 1), in 16-bit fixed point. */
function hardSwish(input, output, { hardSwishRatio }) {
  const saturate = (value) => clamp(value, -32768, 32767);
  const toUnit = (unit) => {
    const [wide, exponent] = quantizeMultiplier(hardSwishRatio(input / 128 / unit));
    return [saturate(up(wide / 2 ** 16)), exponent];
  };
  const [gateMultiplier, gateExponent] = toUnit(3 / 32768);
  const [multiplier, exponent] = toUnit(output);

  return (steps) => {
    const fine = steps * 128;
    const early = saturate(fine * 2 ** Math.max(gateExponent - 1, 0));
    const half = up((early * gateMultiplier) / 2 ** 15);
    const signed = gateExponent > 0 ? saturate(2 * half) : shiftRight(half, -gateExponent);
    const gate = (signed + 2 ** 15) >> 1;
    const scaled = up((fine * multiplier) / 2 ** 15);
    return shiftRight(Math.trunc((gate * scaled) / 2 ** 15), -exponent);
  };
}
