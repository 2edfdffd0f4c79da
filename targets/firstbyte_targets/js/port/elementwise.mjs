// Arithmetic on single codes. Two operands broadcast as in numpy.

import { clamp } from "./rounding.mjs";
import { fromRatio } from "./rules.mjs";
import { RANGES, broadcast, lookUp, tabulate, withRank } from "./tensor.mjs";

/** What the operands of a sum are scaled up by, to keep their fractions. */
const HEADROOM = 2 ** 20;

export const add = (layer, { fixed }) => sum(layer, fromRatio(fixed), 1);

export const sub = (layer, { fixed }) => sum(layer, fromRatio(fixed), -1);

export function mul(layer, { fixed }) {
  const [a, b] = operands(layer);
  const scale = fromRatio(fixed)((a.scale * b.scale) / layer.output.scale);
  return binary(layer, (x, y) => scale((x - a.zero_point) * (y - b.zero_point)));
}

export function quantize(layer, { fixed }) {
  return unary(layer, fromRatio(fixed)(layer.inputs[0].scale / layer.output.scale));
}

/** The kernel of a function from steps above the input's zero point to those above the output's. */
export function unary({ inputs: [input], output, clamp: limits = RANGES[output.dtype] }, compute) {
  const code = (x) => clamp(output.zero_point + compute(x - input.zero_point), ...limits);
  return lookUp(tabulate(input, code));
}

function sum(layer, rule, sign) {
  const common = 2 * Math.max(...operands(layer).map(({ scale }) => scale));
  const [a, b] = operands(layer).map((operand) => {
    const scale = rule(operand.scale / common);
    return tabulate(operand, (code) => scale((code - operand.zero_point) * HEADROOM));
  });
  const scale = rule(common / (HEADROOM * layer.output.scale));
  return binary(layer, (x, y) => scale(a[x & 0xff] + sign * b[y & 0xff]));
}

function binary(layer, compute) {
  const { constant, clamp: [low, high], output: { zero_point: zeroPoint } } = layer;
  const shapes = operands(layer).map(({ shape }) => shape);
  const rank = Math.max(...shapes.map(({ length }) => length));
  const [first, second] = shapes.map((shape) => withRank(shape, rank));
  const whole = first.map((extent, axis) => Math.max(extent, second[axis]));
  const [left, right] = [broadcast(first, whole), broadcast(second, whole)];

  return (output, ...inputs) => {
    const [a, b] = inOrder(inputs, constant?.codes, constant?.first);
    for (let i = 0; i < output.length; i++) {
      output[i] = clamp(zeroPoint + compute(a[left[i]], b[right[i]]), low, high);
    }
  };
}

function operands({ inputs, constant }) {
  return inOrder(inputs, constant?.tensor, constant?.first);
}

function inOrder([a, b], constant, first) {
  return first ? [constant, a] : [a, b ?? constant];
}
