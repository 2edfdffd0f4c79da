import { away, clamp, even, product, up } from "./rounding.mjs";
import { ARRAYS } from "./tensor.mjs";

const ROUNDINGS = {
  floor: Math.floor,
  truncate: Math.trunc,
  half_up: up,
  half_away: away,
  half_even: even,
};

/** Turns a layer's sums of products into its output codes. */
export class Requantizer {
  /** @param {import("./arithmetics.mjs").Arithmetic} arithmetic */
  constructor(layer, arithmetic) {
    const { inputs: [input], output, bias, integer } = layer;
    const scales = byChannel(layer.weight_scales, bias);
    this.scalers = integer
      ? integerScalers(layer)
      : arithmetic[layer.op](input.scale, scales, output.scale);
    this.bias = integer?.bias_after ? new Int32Array(bias.length) : bias;
    this.zeroPoint = output.zero_point;
    [this.low, this.high] = layer.clamp;
  }

  /** Write `count` channels from `first` on, of the position that starts at `output[start]`. */
  write(output, start, sums, first, count) {
    const { scalers, bias, zeroPoint, low, high } = this;
    for (let channel = first; channel < first + count; channel++) {
      const accumulator = (sums[channel - first] + bias[channel]) | 0;
      output[start + channel] = clamp(scalers[channel](accumulator) + zeroPoint, low, high);
    }
  }
}

/** A layer's own `(accumulator × multiplier) >> shift`. */
function integerScalers({ integer, bias, output: { dtype, zero_point: zeroPoint } }) {
  const round = ROUNDINGS[integer.rounding];
  const shifts = byChannel(integer.shifts, bias);
  const code = new ARRAYS[dtype](1); // Storing to it wraps.

  return byChannel(integer.multipliers, bias).map((multiplier, channel) => {
    const unit = 2 ** -shifts[channel];
    const offset = integer.bias_after ? bias[channel] : 0;
    return (accumulator) => {
      const value = round(product(accumulator, multiplier, unit)) + offset;
      code[0] = value + zeroPoint;
      return integer.wraps ? code[0] - zeroPoint : value;
    };
  });
}

function byChannel(values, { length }) {
  return Array.from({ length }, (_, channel) => values[channel % values.length]);
}
