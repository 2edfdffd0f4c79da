import { clamp } from "./rounding.mjs";
import { size } from "./tensor.mjs";

/** A sparse graph. Its signals are the input's values, and then each neuron in turn. */
export function neurons({ inputs: [{ shape }], starts, sources, weights, bias, lowest }) {
  const signals = new Int8Array(size(shape) + bias.length);

  return (output, input) => {
    signals.set(input);
    for (let neuron = 0; neuron < output.length; neuron++) {
      let sum = bias[neuron];
      for (let edge = starts[neuron]; edge < starts[neuron + 1]; edge++) {
        sum += signals[sources[edge]] * weights[edge];
      }
      output[neuron] = signals[input.length + neuron] = clamp(sum, lowest[neuron], 127);
    }
  };
}
