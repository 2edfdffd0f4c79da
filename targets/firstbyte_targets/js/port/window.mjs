/**
 * Slides a layer's window over its input, which may be a stack of images.
 *
 * Taps in the padding are left out. They add nothing to a sum, and take no part in a pool.
 */
export class Window {
  /** @param {import("./model.mjs").Layer} layer */
  constructor({ inputs: [{ shape }], window }) {
    this.geometry = window;
    this.images = shape.at(-4) ?? 1;
    [this.height, this.width, this.channels] = shape.slice(-3);
    [this.rows, this.columns] = [this.height, this.width].map((extent, axis) => {
      const [before, after] = window.padding[axis];
      const span = (window.kernel[axis] - 1) * window.dilation[axis] + 1;
      return Math.floor((before + extent + after - span) / window.stride[axis]) + 1;
    });
    /** For each tap inside the image: where its pixel starts, and its place in the kernel. */
    this.pixels = new Int32Array(window.kernel[0] * window.kernel[1]);
    this.taps = new Int32Array(this.pixels.length);
  }

  /**
   * At each output position in turn, fill `pixels` and `taps`, and call `visit`.
   * @param {(position: number, taps: number) => void} visit
   */
  slide(visit) {
    const { stride, padding } = this.geometry;
    let position = 0;
    for (let image = 0; image < this.images; image++) {
      for (let row = 0; row < this.rows; row++) {
        const top = row * stride[0] - padding[0][0];
        for (let column = 0; column < this.columns; column++) {
          visit(position++, this.#place(image, top, column * stride[1] - padding[1][0]));
        }
      }
    }
  }

  #place(image, top, left) {
    const { height, width, channels, pixels, taps } = this;
    const { kernel, dilation } = this.geometry;
    let count = 0;
    for (let ky = 0; ky < kernel[0]; ky++) {
      const y = top + ky * dilation[0];
      if (y < 0 || y >= height) continue;
      for (let kx = 0; kx < kernel[1]; kx++) {
        const x = left + kx * dilation[1];
        if (x < 0 || x >= width) continue;
        pixels[count] = ((image * height + y) * width + x) * channels;
        taps[count++] = ky * kernel[1] + kx;
      }
    }
    return count;
  }
}
