// Layers that only move codes. Where each code goes is worked out once, as a list of offsets.

import { away, clamp } from "./rounding.mjs";
import { allocate, offsets, size, strides, tabulate, withRank } from "./tensor.mjs";

const { fround } = Math;

export const reshape = () => (output, input) => output.set(input);

export const transpose = ({ inputs: [{ shape }], order }) =>
  permute(withRank(shape, order.length), order);

export function slice({ inputs: [{ shape }], ranges }) {
  return gather(region(withRank(shape, ranges.length), ranges));
}

export const pad = ({ inputs: [{ shape }], padding, fill }) =>
  surround(withRank(shape, padding.length), padding, fill);

/** Pad, split each spatial axis into [block's index, offset in it], and move the offsets first. */
export function spaceToBatch({ inputs: [input], output, block, margins }) {
  const shape = withRank(input.shape, block.length + 2);
  const padding = [[0, 0], ...margins, [0, 0]];
  const [images, ...space] = grown(shape, padding);
  const split = [images, ...block.flatMap((side, i) => [space[i] / side, side]), shape.at(-1)];
  const order = block.length === 1 ? [2, 0, 1, 3] : [2, 4, 0, 1, 3, 5];
  return chain(surround(shape, padding, output.zero_point), output, permute(split, order));
}

/** Move the offsets in a block back beside the spatial axes, and crop. */
export function batchToSpace({ inputs: [input], block, margins }) {
  const [stack, ...rest] = withRank(input.shape, block.length + 2);
  const images = stack / size(block);
  const order = block.length === 1 ? [1, 2, 0, 3] : [2, 3, 0, 4, 1, 5];
  const whole = [images, ...rest.map((extent, i) => extent * (block[i] ?? 1))];
  const crops = [[0, 0], ...margins, [0, 0]];
  const ranges = crops.map(([before, after], i) => [before, 1, whole[i] - before - after]);
  return chain(permute([...block, images, ...rest], order), input, gather(region(whole, ranges)));
}

export function concat({ inputs, output: joined, axis }) {
  const widths = inputs.map(({ shape }) => size(shape.slice(axis)));
  const tables = inputs.map((input) => rescaling(input, joined));

  return (output, ...parts) => {
    for (let row = 0, at = 0; at < output.length; row++) {
      for (let part = 0; part < parts.length; part++) {
        const codes = parts[part], table = tables[part], end = (row + 1) * widths[part];
        for (let i = end - widths[part]; i < end; i++) {
          output[at++] = table ? table[codes[i]] : codes[i];
        }
      }
    }
  };
}

/** Only uint8 inputs can be quantized otherwise than the output. */
function rescaling(input, { scale, zero_point }) {
  if (input.scale === scale && input.zero_point === zero_point) return null;
  const gain = fround(input.scale * fround(1 / scale));
  const offset = fround(-input.zero_point * gain);
  return tabulate(input, (code) =>
    clamp(zero_point + away(fround(fround(code * gain) + offset)), 0, 255),
  );
}

function permute(shape, order) {
  const pick = (values) => order.map((axis) => values[axis]);
  return gather(offsets(pick(shape), pick(strides(shape))));
}

function surround(shape, padding, fill) {
  const ranges = padding.map(([before], axis) => [before, 1, shape[axis]]);
  const places = region(grown(shape, padding), ranges);
  return (output, input) => {
    output.fill(fill);
    for (let i = 0; i < input.length; i++) output[places[i]] = input[i];
  };
}

/** The offsets of a part of a tensor, given [first, step, count] for each axis. */
function region(shape, ranges) {
  const steps = strides(shape);
  return offsets(
    ranges.map(([, , count]) => count),
    ranges.map(([, step], axis) => step * steps[axis]),
    ranges.reduce((start, [first], axis) => start + first * steps[axis], 0),
  );
}

function grown(shape, padding) {
  return padding.map(([before, after], axis) => before + shape[axis] + after);
}

function gather(places) {
  return (output, input) => {
    for (let i = 0; i < output.length; i++) output[i] = input[places[i]];
  };
}

/** Run two kernels, with a tensor like `between` from the first to the second. */
function chain(first, between, second) {
  const codes = allocate(between);
  return (output, input) => {
    first(codes, input);
    second(output, codes);
  };
}
