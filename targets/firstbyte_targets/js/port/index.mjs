// The JavaScript port: an 8-bit interpreter that runs unchanged under node and in a browser.

import { activation } from "./activation.mjs";
import { argmax } from "./argmax.mjs";
import { ARITHMETICS } from "./arithmetics.mjs";
import { add, mul, quantize, sub } from "./elementwise.mjs";
import * as movement from "./movement.mjs";
import { neurons } from "./neurons.mjs";
import { averagePool, maxPool, mean, reduceMax } from "./pooling.mjs";
import { softmax } from "./softmax.mjs";
import { ARRAYS, allocate, size } from "./tensor.mjs";
import { conv, dense, depthwise } from "./weighted.mjs";

/** @type {Record<string, import("./model.mjs").Operator>} */
const OPERATORS = {
  conv,
  depthwise,
  dense,
  max_pool: maxPool,
  average_pool: averagePool,
  mean,
  reduce_max: reduceMax,
  add,
  sub,
  mul,
  quantize,
  activation,
  softmax,
  reshape: movement.reshape,
  transpose: movement.transpose,
  slice: movement.slice,
  pad: movement.pad,
  space_to_batch: movement.spaceToBatch,
  batch_to_space: movement.batchToSpace,
  concat: movement.concat,
  neurons,
};

/**
 * Run every layer on one input.
 * @callback Run
 * @param {Map<string, Codes>} given The model's inputs, by name. Any layer's tensor that is here
 *   too is read in place of the port's own result, which isolates the layers after it.
 * @param {(name: string, codes: Codes) => void} [tap] Sees each layer's own result. The next run
 *   overwrites those codes, so copy them to keep them.
 * @returns {number} The class: the first maximum of the model's first output.
 */

/** @typedef {import("./model.mjs").Codes} Codes */

/**
 * Prepare a model. Its tensors are allocated here, and reused by every run.
 * @param {import("./model.mjs").Model} model
 * @returns {Run}
 * @throws {Error} If the port lacks the model's arithmetic, or one of its operators or dtypes.
 */
export function load(model) {
  function choose(table, key, what) {
    if (Object.hasOwn(table, key)) return table[key];
    throw new Error(
      `Cannot load ${model.name}: ${what} is "${key}", ` +
        `but the JavaScript port has only ${Object.keys(table).join(", ")}.`,
    );
  }

  const arithmetic = choose(ARITHMETICS, model.arithmetic, "its arithmetic");
  const outputs = model.layers.map((layer) => layer.output);
  for (const { name, dtype } of [...model.inputs, ...outputs]) {
    choose(ARRAYS, dtype, `the dtype of ${name}`);
  }
  const kernels = model.layers.map((layer) =>
    choose(OPERATORS, layer.op, `the operator of ${layer.output.name}`)(layer, arithmetic),
  );
  const results = new Map(outputs.map((tensor) => [tensor.name, allocate(tensor)]));
  const scores = outputs.find(({ name }) => name === model.outputs[0]);

  function read(given, { name, dtype, shape }) {
    const codes = given.get(name) ?? results.get(name);
    // Reading past a typed array's end is silent, and would pass for an arithmetic fault.
    if (codes instanceof ARRAYS[dtype] && codes.length === size(shape)) return codes;
    throw new Error(
      `Cannot run ${model.name}: give "${name}" as ${size(shape)} codes in ${ARRAYS[dtype].name}.`,
    );
  }

  return function run(given, tap) {
    model.layers.forEach(({ inputs, output: { name } }, i) => {
      kernels[i](results.get(name), ...inputs.map((tensor) => read(given, tensor)));
      tap?.(name, results.get(name));
    });
    return argmax(read(given, scores));
  };
}
