const { max, min } = Math;

/**
 * The maximum of each window, channel by channel. Padding takes no part.
 * @param {import("./model.mjs").WindowedLayer} layer
 * @returns {import("./model.mjs").Kernel}
 */
export function maxPool(layer) {
  const [height, width, channels] = layer.inputs[0].shape;
  const [outHeight, outWidth] = layer.output.shape;
  const [kernelHeight, kernelWidth] = layer.window.kernel;
  const [strideY, strideX] = layer.window.stride;
  const [[padTop], [padLeft]] = layer.window.padding;

  function poolWindow(input, top, left, output, start) {
    const bottom = min(top + kernelHeight, height);
    const right = min(left + kernelWidth, width);
    for (let y = max(top, 0); y < bottom; y++) {
      for (let x = max(left, 0); x < right; x++) {
        const pixel = (y * width + x) * channels;
        for (let c = 0; c < channels; c++) {
          output[start + c] = max(output[start + c], input[pixel + c]);
        }
      }
    }
  }

  return (input, output) => {
    output.fill(-128);
    for (let y = 0; y < outHeight; y++) {
      for (let x = 0; x < outWidth; x++) {
        const start = (y * outWidth + x) * channels;
        poolWindow(input, y * strideY - padTop, x * strideX - padLeft, output, start);
      }
    }
  };
}
