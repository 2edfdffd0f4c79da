// The multiply-accumulate behind conv and dense. Two things make it fast, and both are exact:
//
// - An input at the zero point adds nothing, and a ReLU leaves many there, so they are dropped.
// - Typed-array reads cost more than arithmetic, so two channels' weights share one float64, as
//   `low + high·2^26`. One read and one multiply then serve both, and the sums are split after.

/** The place value of the second channel in a pair. */
const HIGH = 2 ** 26;

/** Terms summed between splits. 512·255·255 < 2^25, so each half fits its signed 26 bits. */
const MAX_TERMS = 512;

/** A block is the channels summed in one pass, few enough for their sums to stay in registers. */
const BLOCK_PAIRS = 4;
const BLOCK_CHANNELS = 2 * BLOCK_PAIRS;

/** Computes `Σ (x − z_x)·(w − z_w)` for each output channel, wrapping at 32 bits. */
export class Accumulator {
  /** For `channels` of a layer's output channels, from `first` on. */
  constructor({ inputs: [input], weights, weight_zero_point, bias }, first, channels) {
    const depth = weights.length / bias.length;
    const blocks = Math.ceil(channels / BLOCK_CHANNELS);
    const filters = weights.subarray(first * depth, (first + channels) * depth);
    this.zeroPoint = input.zero_point;
    this.pairs = packPairs(filters, weight_zero_point, blocks, depth);
    this.sums = new Int32Array(blocks * BLOCK_CHANNELS);
    // Term i is values[i] times each channel's weight in column columns[i].
    this.values = new Int32Array(depth);
    this.columns = new Int32Array(depth);
    this.terms = 0;
  }

  /** Take `length` inputs from `input[start]` on, to meet the weights from `column` on. */
  gather(input, start, length, column) {
    const { values, columns, zeroPoint } = this;
    let { terms } = this;
    for (let i = 0; i < length; i++) {
      const value = input[start + i] - zeroPoint;
      values[terms] = value;
      columns[terms] = column + i;
      terms += Number(value !== 0); // A branch here would be unpredictable.
    }
    this.terms = terms;
  }

  /**
   * Sum what was gathered, and start afresh.
   * @returns {Int32Array} A sum for each channel, padded to whole blocks. The next call reuses it.
   */
  finish() {
    const { terms, sums } = this;
    for (let i = 0; i < sums.length; i++) sums[i] = 0; // On so few, fill() is slower.
    for (let first = 0; first < terms; first += MAX_TERMS) {
      const end = Math.min(first + MAX_TERMS, terms);
      for (let block = 0; block * BLOCK_CHANNELS < sums.length; block++) {
        this.#addTerms(block, first, end);
      }
    }
    this.terms = 0;
    return sums;
  }

  #addTerms(block, first, end) {
    const { values, columns, pairs, sums } = this;
    const start = block * columns.length;
    let sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
    for (let i = first; i < end; i++) {
      const value = values[i];
      const at = (start + columns[i]) * BLOCK_PAIRS;
      sum0 += value * pairs[at];
      sum1 += value * pairs[at + 1];
      sum2 += value * pairs[at + 2];
      sum3 += value * pairs[at + 3];
    }
    const channel = block * BLOCK_CHANNELS;
    addPair(sums, channel, sum0);
    addPair(sums, channel + 2, sum1);
    addPair(sums, channel + 4, sum2);
    addPair(sums, channel + 6, sum3);
  }
}

/** Pack weights from [channel][column] to [block][column][pair]. Spare channels hold zero. */
function packPairs(weights, zeroPoint, blocks, depth) {
  const pairs = new Float64Array(blocks * depth * BLOCK_PAIRS);
  for (let channel = 0; channel * depth < weights.length; channel++) {
    const start = Math.floor(channel / BLOCK_CHANNELS) * depth;
    const pair = (channel % BLOCK_CHANNELS) >> 1;
    const place = channel % 2 === 0 ? 1 : HIGH;
    for (let column = 0; column < depth; column++) {
      const weight = weights[channel * depth + column] - zeroPoint;
      pairs[(start + column) * BLOCK_PAIRS + pair] += weight * place;
    }
  }
  return pairs;
}

/** Add the halves of `pair` to two neighbouring sums. Storing to an Int32Array wraps them. */
function addPair(sums, channel, pair) {
  const low = (pair << 6) >> 6; // The low 26 bits, sign-extended.
  sums[channel] += low;
  sums[channel + 1] += (pair - low) / HIGH;
}
