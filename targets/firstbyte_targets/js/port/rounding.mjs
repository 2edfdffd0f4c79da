// Exact rounding in float64, which is all that JavaScript has at speed. BigInt is far slower.

const { abs, floor, sign, trunc } = Math;

// Adding 0.5 would itself round, so these take the difference of two exact values.

/** The nearest integer, ties toward +∞. */
export const up = (value) => floor(2 * value) - floor(value);

/** The nearest integer, ties away from zero. */
export const away = (value) => trunc(2 * value) - trunc(value);

/** The nearest integer, ties to even. */
export function even(value) {
  const nearest = up(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

export const clamp = (value, low, high) => (value > low ? (value < high ? value : high) : low);

/**
 * Stands in for `a·b·unit`, where `a` and `b` are int32 and `unit` is a power of two, at most 1.
 *
 * The product can have 62 bits, and float64 holds 53. The result rounds as the true value does,
 * by any rule. Far outside int32, it keeps only that value's sign and low 32 bits.
 */
export function product(a, b, unit) {
  if (abs(a * b) < 2 ** 52) return a * b * unit;
  // a·b = high·2^16 + low
  const partial = a * (b & 0xffff);
  const high = a * (b >> 16) + floor(partial / 2 ** 16);
  const low = partial & 0xffff;
  // Below the bit that marks a tie, all that matters is whether any bit is set.
  if (unit < 2 ** -16) return (high * 2 ** 16 + sign(low) * 2 ** 15) * unit;
  return (((high % 2 ** 32) + sign(high) * 2 ** 33) * 2 ** 16 + low) * unit;
}
