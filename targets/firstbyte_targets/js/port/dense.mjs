import { Accumulator } from "./accumulate.mjs";
import { Requantizer } from "./requantize.mjs";

/**
 * A fully connected layer. It reads its input flat, whatever the shape.
 * @param {import("./model.mjs").WeightedLayer} layer
 * @returns {import("./model.mjs").Kernel}
 */
export function dense(layer) {
  const accumulator = new Accumulator(layer);
  const requantizer = new Requantizer(layer);

  return (input, output) => {
    accumulator.gather(input, 0, input.length, 0);
    requantizer.write(accumulator.finish(), output, 0);
  };
}
