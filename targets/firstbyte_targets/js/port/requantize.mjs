// The `float32` arithmetic. JavaScript computes in float64, so every step is rounded by hand.

const { fround } = Math;

/** Scales a layer's int32 accumulators down to its int8 output. */
export class Requantizer {
  /** @param {import("./model.mjs").WeightedLayer} layer */
  constructor({ inputs: [input], output, bias, weight_scales: scales, clamp: [min, max] }) {
    this.multipliers = Float32Array.from(bias, (_, channel) => {
      const scale = scales[scales.length === 1 ? 0 : channel];
      return fround(fround(input.scale * scale) / output.scale);
    });
    this.zeroPoint = output.zero_point;
    this.low = min - output.zero_point;
    this.high = max - output.zero_point;
  }

  /**
   * Write one byte for each channel, from `output[start]` on.
   * @param {Int32Array} accumulators
   * @param {Int8Array} output
   * @param {number} start
   */
  write(accumulators, output, start) {
    const { multipliers, zeroPoint, low, high } = this;
    for (let channel = 0; channel < multipliers.length; channel++) {
      const scaled = fround(fround(accumulators[channel]) * multipliers[channel]);
      const nudged = fround(scaled >= 0 ? scaled + 0.5 : scaled - 0.5);
      // Clamp before truncating, since `| 0` wraps a value past int32 and zeroes an infinite one.
      const steps = nudged > high ? high : nudged > low ? nudged | 0 : low;
      output[start + channel] = steps + zeroPoint;
    }
  }
}
