// Layers that multiply and accumulate. Weights have the output channel first.

import { Accumulator } from "./accumulate.mjs";
import { Requantizer } from "./requantize.mjs";
import { offsets } from "./tensor.mjs";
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
  const { pixels, taps } = window;
  const byTap = offsets([taps.length, channels], [1, taps.length]);
  const weights = byTap.map((offset) => layer.weights[offset] - layer.weight_zero_point);
  const zeroPoint = layer.inputs[0].zero_point;
  const sums = new Int32Array(channels);

  return (output, input) =>
    window.slide((position, count) => {
      sums.fill(0);
      for (let i = 0; i < count; i++) {
        addTap(sums, input, pixels[i], sources, zeroPoint, weights, taps[i] * channels);
      }
      requantizer.write(output, position * channels, sums, 0, channels);
    });
}

function addTap(sums, input, pixel, sources, zeroPoint, weights, first) {
  for (let channel = 0; channel < sums.length; channel++) {
    const value = input[pixel + sources[channel]] - zeroPoint;
    sums[channel] += Math.imul(value, weights[first + channel]);
  }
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
