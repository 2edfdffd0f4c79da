import { Accumulator } from "./accumulate.mjs";
import { Requantizer } from "./requantize.mjs";

/**
 * A 2-D convolution, with weights as [out channel][kernel row][kernel column][in channel].
 * @param {import("./model.mjs").WeightedLayer & import("./model.mjs").WindowedLayer} layer
 * @returns {import("./model.mjs").Kernel}
 */
export function conv(layer) {
  const [height, width, channels] = layer.inputs[0].shape;
  const [outHeight, outWidth, outChannels] = layer.output.shape;
  const [kernelHeight, kernelWidth] = layer.window.kernel;
  const [strideY, strideX] = layer.window.stride;
  const [dilationY, dilationX] = layer.window.dilation;
  const [[padTop], [padLeft]] = layer.window.padding;
  const accumulator = new Accumulator(layer);
  const requantizer = new Requantizer(layer);

  // Padding is at the zero point and adds nothing, so it is skipped.
  function gatherWindow(input, top, left) {
    for (let ky = 0; ky < kernelHeight; ky++) {
      const y = top + ky * dilationY;
      if (y < 0 || y >= height) continue;
      for (let kx = 0; kx < kernelWidth; kx++) {
        const x = left + kx * dilationX;
        if (x < 0 || x >= width) continue;
        const column = (ky * kernelWidth + kx) * channels;
        accumulator.gather(input, (y * width + x) * channels, channels, column);
      }
    }
  }

  return (input, output) => {
    for (let y = 0; y < outHeight; y++) {
      for (let x = 0; x < outWidth; x++) {
        gatherWindow(input, y * strideY - padTop, x * strideX - padLeft);
        requantizer.write(accumulator.finish(), output, (y * outWidth + x) * outChannels);
      }
    }
  };
}
