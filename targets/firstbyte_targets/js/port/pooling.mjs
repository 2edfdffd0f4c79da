// Layers that reduce windows, or whole axes, to one value.

import { quantizeMultiplier, split } from "./fixed_point.mjs";
import { away, clamp } from "./rounding.mjs";
import { RANGES, broadcast, size } from "./tensor.mjs";
import { Window } from "./window.mjs";

export const maxPool = (layer) =>
  pool(layer, (input, pixels, count, channel) => {
    let largest = input[pixels[0] + channel];
    for (let i = 1; i < count; i++) largest = Math.max(largest, input[pixels[i] + channel]);
    return largest;
  });

/** Of the raw codes, so ties move away from code 0 and not from the zero point. */
export const averagePool = (layer) =>
  pool(layer, (input, pixels, count, channel) => {
    let sum = 0;
    for (let i = 0; i < count; i++) sum += input[pixels[i] + channel];
    return away(sum / count);
  });

/** The division by the count is folded into the multiplier. */
export function mean(layer, { fixed }) {
  const { inputs: [source], output: result } = layer;
  const places = destinations(layer);
  const sums = new Int32Array(size(result.shape));
  const count = places.length / sums.length;
  const [multiplier, exponent] = quantizeMultiplier(source.scale / result.scale);
  const bits = Math.min(split(count)[1] - 1, 31 + exponent);
  const share = (BigInt(multiplier) << BigInt(bits)) / BigInt(count);
  const scale = fixed([Number(share), exponent - bits]);
  const [low, high] = RANGES[result.dtype];

  return (output, input) => {
    sums.fill(0);
    for (let i = 0; i < input.length; i++) sums[places[i]] += input[i] - source.zero_point;
    sums.forEach((sum, i) => (output[i] = clamp(result.zero_point + scale(sum), low, high)));
  };
}

export function reduceMax(layer) {
  const places = destinations(layer);

  return (output, input) => {
    output.fill(RANGES[layer.output.dtype][0]);
    places.forEach((place, i) => (output[place] = Math.max(output[place], input[i])));
  };
}

function pool(layer, reduce) {
  const window = new Window(layer);
  const { channels, pixels } = window;
  const [low, high] = layer.clamp;

  return (output, input) =>
    window.slide((position, count) => {
      for (let channel = 0; channel < channels; channel++) {
        const code = reduce(input, pixels, count, channel);
        output[position * channels + channel] = clamp(code, low, high);
      }
    });
}

/** For each input value, the output that it goes into. */
function destinations({ inputs: [{ shape }], axes }) {
  const kept = shape.map((extent, axis) => (axes.includes(axis - shape.length) ? 1 : extent));
  return broadcast(kept, shape);
}
