// Feeds a JavaScript port under node. Arguments: the module's path, and a socket.
//
// A request is a uint32 length, that much JSON, then the arrays that the JSON lists. It names the
// function to load, or holds a batch of inputs. A reply is two uint32 lengths, JSON, and an array.
// Each tap gets one at once, so that it outlives a hang; one with no name ends a load or an input.
// Both ends are on one machine, so all is in its byte order.

import { spawnSync } from "node:child_process";
import { readSync, writeSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";

const TYPES = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};
// Taken out, lest the module read them as its own.
const [path, socket] = process.argv.splice(2);

const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
const isArray = (value) => Array.isArray(value) || ArrayBuffer.isView(value);

function fill(array) {
  const bytes = bytesOf(array);
  for (let at = 0; at < bytes.length; ) {
    const count = readSync(Number(socket), bytes, at, bytes.length - at);
    if (count === 0) process.exit();
    at += count;
  }
  return array;
}

function receive() {
  const [length] = fill(new Uint32Array(1));
  const text = fill(Buffer.alloc(length)).toString();
  const arrays = new Map(
    JSON.parse(text).arrays.map(([name, dtype, size]) => [name, fill(new TYPES[dtype](size))]),
  );
  return { ...JSON.parse(text, (_, value) => arrays.get(value?.array) ?? value), arrays };
}

function send(header, array = new Uint8Array()) {
  const text = Buffer.from(JSON.stringify(header));
  const lengths = Uint32Array.of(text.length, array.byteLength);
  const bytes = Buffer.concat([lengths, text, array].map(bytesOf));
  for (let at = 0; at < bytes.length; ) at += writeSync(Number(socket), bytes, at);
}

/** Send a typed array as it is, and a number or any other nest of arrays as float64. */
function sendValues(name, values) {
  const dtype = Object.keys(TYPES).find((key) => values instanceof TYPES[key]);
  if (dtype) return send({ name, dtype, shape: [values.length] }, values);
  const shape = [];
  for (let first = values; isArray(first); first = first[0]) shape.push(first.length);
  const flatten = (nest) => (isArray(nest) ? Array.from(nest).flatMap(flatten) : [nest]);
  const numbers = Float64Array.from(flatten(values), (value) => Number(value ?? NaN));
  const even = shape.reduce((a, b) => a * b, 1) === numbers.length;
  send({ name, dtype: "float64", shape: even ? shape : [numbers.length] }, numbers);
}

const tap = (name, values) => sendValues(String(name), values);

function sendResult(result) {
  if (result === undefined || result === null) return send({});
  if (typeof result !== "object" || isArray(result)) return sendValues(null, result);
  for (const [name, values] of result instanceof Map ? result : Object.entries(result)) {
    tap(name, values);
  }
  send({});
}

/** Gives run(given), whichever form the port has. */
async function load(name, model) {
  const module = await import(pathToFileURL(path));
  // CommonJS exports arrive as the default one.
  const owner = name in module ? module : module.default;
  const found = owner?.[name] ?? (["run", "load", owner?.name].includes(name) && owner);
  if (typeof found !== "function") {
    throw `it exports no function '${name}'. Name yours in \`function\`.`;
  }
  if (!model) return (given) => found.call(owner, ...given.values(), tap);
  const run = await found.call(owner, model);
  if (typeof run !== "function") throw `${name}(model) must return run(given, tap).`;
  return (given) => run(given, tap);
}

async function serve() {
  for (let run; ; ) {
    const { name, model, count = 0, arrays } = receive();
    if (name) {
      run = await load(name, model);
      send({});
    }
    for (let index = 0; index < count; index++) {
      const given = [...arrays].map(([name, codes]) => {
        const size = codes.length / count;
        return [name, codes.slice(index * size, (index + 1) * size)];
      });
      sendResult(await run(new Map(given)));
    }
  }
}

/** The first file and line in a stack trace that are neither node's own nor ours. */
function placeIn(trace) {
  for (const [, file, line] of trace.matchAll(/(?:^|at |\()((?:file:\/\/)?\/.*?):(\d+)/gm)) {
    if (file === import.meta.url) continue;
    return ` (${file.startsWith("file:") ? fileURLToPath(file) : file}, line ${line})`;
  }
  return "";
}

serve().catch((error) => {
  let place = placeIn(error?.stack?.replace(error.message, "") ?? "");
  if (!place && error instanceof SyntaxError) {
    // Node tells where an ES module cannot be parsed only when it dies of that.
    place = placeIn(spawnSync(process.execPath, [path], { encoding: "utf8" }).stderr);
  }
  send({ error: `${error}${place}` });
});
