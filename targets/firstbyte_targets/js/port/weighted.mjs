// Layers that multiply and accumulate. Weights have the output channel first.

import { Accumulator } from "./accumulate.mjs";
import { Requantizer } from "./requantize.mjs";
import { Window } from "./window.mjs";

/** Weights are [output channel][kernel row][kernel column][input channel of its group]. */
export function conv(layer, arithmetic) {
  const window = new Window(layer);
  const requantizer = new Requantizer(layer, arithmetic);
  const channels = layer.bias.length;
  const [reads, writes] = [window.channels / layer.groups, channels / layer.groups];
  const groups = Array.from(
    { length: layer.groups },
    (_, group) => new Accumulator(layer, group * writes, writes),
  );
  const { pixels, taps } = window;

  return (output, input) =>
    window.slide((position, count) => {
      for (let group = 0; group < groups.length; group++) {
        const accumulator = groups[group];
        for (let i = 0; i < count; i++) {
          accumulator.gather(input, pixels[i] + group * reads, reads, taps[i] * reads);
        }
        const sums = accumulator.finish();
        requantizer.write(output, position * channels, sums, group * writes, writes);
      }
    });
}

/** Weights are [output channel][kernel row][kernel column]. */
export function depthwise(layer, arithmetic) {
  const window = new Window(layer);
  const requantizer = new Requantizer(layer, arithmetic);
  const channels = layer.bias.length;
  const sources = layer.bias.map((_, channel) => (channel * window.channels) / channels);
  const weights = Int16Array.from(layer.weights, (weight) => weight - layer.weight_zero_point);
  const zeroPoint = layer.inputs[0].zero_point;
  const sums = new Int32Array(channels);
  const { pixels, taps } = window;

  return (output, input) =>
    window.slide((position, count) => {
      for (let channel = 0; channel < channels; channel++) {
        const source = sources[channel];
        const filter = channel * taps.length;
        let sum = 0;
        for (let i = 0; i < count; i++) {
          const value = input[pixels[i] + source] - zeroPoint;
          sum = (sum + Math.imul(value, weights[filter + taps[i]])) | 0;
        }
        sums[channel] = sum;
      }
      requantizer.write(output, position * channels, sums, 0, channels);
    });
}

/** Weights are [output][input]. The input is read flat, as one row or several. */
export function dense(layer, arithmetic) {
  const channels = layer.bias.length;
  const depth = layer.weights.length / channels;
  const accumulator = new Accumulator(layer, 0, channels);
  const requantizer = new Requantizer(layer, arithmetic);

  return (output, input) => {
    for (let row = 0; row * depth < input.length; row++) {
      accumulator.gather(input, row * depth, depth, 0);
      requantizer.write(output, row * channels, accumulator.finish(), 0, channels);
    }
  };
}
