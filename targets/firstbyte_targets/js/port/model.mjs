// The plain data that describes a model. This module holds only types.

/**
 * @typedef {object} Tensor
 * @property {string} name
 * @property {number[]} shape No batch axis; images are [height, width, channels].
 * @property {"int8"} dtype
 * @property {number} scale A float32 value.
 * @property {number} zero_point
 */

/**
 * @typedef {object} Window Each pair is [vertical, horizontal].
 * @property {number[]} kernel
 * @property {number[]} stride
 * @property {number[]} dilation
 * @property {number[][]} padding [[top, bottom], [left, right]]
 */

/**
 * @typedef {object} Layer
 * @property {string} op
 * @property {Tensor[]} inputs
 * @property {Tensor} output Its name is the layer's name.
 */

/**
 * @typedef {object} Weights
 * @property {Int8Array} weights One row for each output channel.
 * @property {Int32Array} bias
 * @property {Float32Array} weight_scales One in all, or one for each output channel.
 * @property {number[]} clamp [min, max], with any ReLU folded in.
 */

/**
 * @typedef {object} Model
 * @property {string} name
 * @property {string} arithmetic
 * @property {Tensor[]} inputs
 * @property {string[]} outputs
 * @property {Layer[]} layers In execution order.
 */

/** @typedef {Layer & Weights} WeightedLayer */
/** @typedef {Layer & {window: Window}} WindowedLayer */
/** @typedef {(input: Int8Array, output: Int8Array) => void} Kernel */

export {};
