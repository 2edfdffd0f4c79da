// The JavaScript port: an int8 interpreter that runs unchanged under node and in a browser.

import { argmax } from "./argmax.mjs";
import { conv } from "./conv.mjs";
import { dense } from "./dense.mjs";
import { maxPool } from "./max_pool.mjs";

const OPERATORS = new Map([
  ["conv", conv],
  ["dense", dense],
  ["max_pool", maxPool],
]);

/**
 * Run every layer on one input.
 * @callback Run
 * @param {Map<string, Int8Array>} given The model's inputs, by name. Any layer's tensor that is
 *   here too is read in place of the port's own result, which isolates the layers after it.
 * @param {(name: string, bytes: Int8Array) => void} [tap] Sees each layer's own result. The next
 *   run overwrites those bytes, so copy them to keep them.
 * @returns {number} The class: the first maximum of the model's first output.
 */

/**
 * Prepare a model. All buffers are allocated here, and reused by every run.
 * @param {import("./model.mjs").Model} model
 * @returns {Run}
 * @throws {Error} If the port lacks the model's arithmetic, or one of its operators or dtypes.
 */
export function load(model) {
  checkSupport(model);
  const steps = model.layers.map((layer) => ({
    name: layer.output.name,
    source: layer.inputs[0],
    kernel: OPERATORS.get(layer.op)(layer),
    output: new Int8Array(size(layer.output)),
  }));
  const results = new Map(steps.map(({ name, output }) => [name, output]));
  const sizes = new Map(tensors(model).map((tensor) => [tensor.name, size(tensor)]));

  function read(given, name) {
    const bytes = given.get(name) ?? results.get(name);
    // Reading past a typed array's end is silent, and would pass for an arithmetic fault.
    if (!(bytes instanceof Int8Array) || bytes.length !== sizes.get(name)) {
      throw new Error(
        `Cannot run ${model.name}: give "${name}" as an Int8Array of length ${sizes.get(name)}.`,
      );
    }
    return bytes;
  }

  return function run(given, tap) {
    for (const { name, source, kernel, output } of steps) {
      kernel(read(given, source.name), output);
      tap?.(name, output);
    }
    return argmax(read(given, model.outputs[0]));
  };
}

function checkSupport(model) {
  function need(what, value, supported) {
    if (supported.includes(value)) return;
    throw new Error(
      `Cannot load ${model.name}: ${what} is "${value}", ` +
        `but the JavaScript port has only ${supported.join(", ")}.`,
    );
  }

  need("its arithmetic", model.arithmetic, ["float32"]);
  for (const { op, output } of model.layers) {
    need(`the operator of ${output.name}`, op, [...OPERATORS.keys()]);
  }
  for (const { name, dtype } of tensors(model)) need(`the dtype of ${name}`, dtype, ["int8"]);
}

function tensors({ inputs, layers }) {
  return [...inputs, ...layers.flatMap((layer) => [...layer.inputs, layer.output])];
}

function size({ shape }) {
  return shape.reduce((product, extent) => product * extent, 1);
}
