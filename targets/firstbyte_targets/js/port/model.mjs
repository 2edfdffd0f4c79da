// The plain data that describes a model. This module holds only types.

/** @typedef {Int8Array | Uint8Array | Int32Array} Codes A tensor's values, in row-major order. */

/**
 * @typedef {object} Tensor
 * @property {string} name
 * @property {number[]} shape No batch axis; images are [height, width, channels].
 * @property {"int8" | "uint8" | "int32"} dtype
 * @property {number} scale A float32 value.
 * @property {number} zero_point
 */

/**
 * @typedef {object} Layer Its other fields are those of its class in `firstbyte.model.layers`,
 *   with a flat typed array for each array.
 * @property {string} op
 * @property {Tensor[]} inputs
 * @property {Tensor} output Its name is the layer's name.
 */

/**
 * @typedef {object} Model
 * @property {string} name
 * @property {string} arithmetic
 * @property {Tensor[]} inputs
 * @property {string[]} outputs
 * @property {Layer[]} layers In execution order.
 */

/** @typedef {(output: Codes, ...inputs: Codes[]) => void} Kernel */

/**
 * @callback Operator Works out all that does not depend on the input.
 * @param {Layer} layer
 * @param {import("./arithmetics.mjs").Arithmetic} arithmetic
 * @returns {Kernel}
 */

export {};
