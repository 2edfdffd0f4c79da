// Flat, row-major tensors, and the offsets that walk them in another order.

export const ARRAYS = { int8: Int8Array, uint8: Uint8Array, int32: Int32Array };

/** The lowest and highest code of each type. */
export const RANGES = { int8: [-128, 127], uint8: [0, 255], int32: [-(2 ** 31), 2 ** 31 - 1] };

export const size = (shape) => shape.reduce((count, extent) => count * extent, 1);

export const allocate = ({ dtype, shape }) => new ARRAYS[dtype](size(shape));

/** Add leading axes of length 1. */
export const withRank = (shape, rank) => [...Array(rank - shape.length).fill(1), ...shape];

/** The step along each axis. It is 0 on an axis of length 1, which is what broadcasts. */
export const strides = (shape) =>
  shape.map((extent, axis) => (extent === 1 ? 0 : size(shape.slice(axis + 1))));

/** `start + Σ index·step`, for each index of `shape` in row-major order. */
export function offsets(shape, steps, start = 0) {
  const all = new Int32Array(size(shape));
  all[0] = start;
  for (let axis = shape.length - 1, filled = 1; axis >= 0; filled *= shape[axis--]) {
    for (let i = filled; i < filled * shape[axis]; i++) all[i] = all[i - filled] + steps[axis];
  }
  return all;
}

/** For each value of `shape`, its place in a tensor of `narrow` that broadcasts to it. */
export const broadcast = (narrow, shape) => offsets(shape, strides(withRank(narrow, shape.length)));

/**
 * A function of an 8-bit code, worked out for all 256. Index it with `code & 0xff`.
 * @param {import("./model.mjs").Tensor} tensor
 * @param {(code: number) => number} compute
 */
export function tabulate({ dtype }, compute) {
  return Int32Array.from({ length: 256 }, (_, byte) =>
    compute(dtype === "int8" ? (byte << 24) >> 24 : byte),
  );
}

/** The kernel that applies such a table. */
export const lookUp = (table) => (output, input) => {
  for (let i = 0; i < input.length; i++) output[i] = table[input[i] & 0xff];
};
