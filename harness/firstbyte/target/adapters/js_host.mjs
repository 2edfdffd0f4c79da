// Feeds a JavaScript port under node. Arguments: the module's URL, and two pipes.
//
// A request is an int32 length, that much JSON, then the arrays that the JSON lists. The first
// holds the model, and each later one an input. A reply is an int32 tag, an int32 length and that
// many bytes. The tag is a layer's number, the layer count once the request is done, or -1 for an
// error. Both ends are on one machine, so all is in its byte order.

import { readSync, writeSync } from "node:fs";

const TYPES = { int8: Int8Array, uint8: Uint8Array, int16: Int16Array, int32: Int32Array, float32: Float32Array };
const ERROR = -1;
const [url, requests, replies] = process.argv.slice(2);

const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

function fill(array) {
  const bytes = bytesOf(array);
  for (let at = 0; at < bytes.length; ) {
    const count = readSync(Number(requests), bytes, at, bytes.length - at);
    if (count === 0) process.exit();
    at += count;
  }
  return array;
}

function receive() {
  const [length] = fill(new Int32Array(1));
  const text = fill(Buffer.alloc(length)).toString();
  const arrays = new Map();
  for (const [name, dtype, size] of JSON.parse(text).arrays) {
    arrays.set(name, fill(new TYPES[dtype](size)));
  }
  return { text, arrays };
}

function send(tag, array = new Uint8Array()) {
  const bytes = Buffer.concat([Int32Array.of(tag, array.byteLength), array].map(bytesOf));
  for (let at = 0; at < bytes.length; ) at += writeSync(Number(replies), bytes, at);
}

async function serve() {
  const { text, arrays } = receive();
  const { model } = JSON.parse(text, (_, value) => arrays.get(value?.array) ?? value);
  const outputs = model.layers.map((layer) => layer.output);
  const numbers = new Map(outputs.map(({ name }, number) => [name, number]));

  function tap(name, values) {
    const number = numbers.get(name);
    if (number === undefined) throw new Error(`tap: there is no layer "${name}"`);
    const { dtype, shape } = outputs[number];
    const size = shape.reduce((a, b) => a * b);
    if (!(values instanceof TYPES[dtype]) || values.length !== size) {
      throw new Error(`tap: ${name} must be an ${TYPES[dtype].name} of length ${size}`);
    }
    send(number, values);
  }

  const run = await (await import(url)).load(model);
  send(outputs.length);
  for (;;) {
    const picked = await run(receive().arrays, tap);
    if (picked !== undefined && picked !== (picked | 0)) {
      throw new Error(`run returned ${picked}, which is no class`);
    }
    send(outputs.length, picked === undefined ? undefined : Int32Array.of(picked));
  }
}

serve().catch((error) => {
  const place = error?.stack?.split("\n").find((line) => line.includes("file:")) ?? "";
  send(ERROR, Buffer.from(`${error} ${place.trim()}`.trim()));
});
