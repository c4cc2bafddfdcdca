// Reads the compressed blocks that atlas/page.py writes into the page.

/** A sparse matrix of whole numbers. Each row's columns ascend.
 * @typedef {{starts: Uint32Array, columns: Uint16Array | Uint32Array, values: Uint8Array}} Rows */

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  int16: Int16Array,
  float32: Float32Array,
};

/** @param {string} text */
function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** @param {string} name @returns {Promise<any>} */
export async function readBlock(name) {
  const element = document.getElementById(`block-${name}`);
  if (!element) throw new Error("The file is cut short. Ask for a whole copy.");
  // A Blob would do, but browsers read those through their network layer.
  const inflater = new DecompressionStream("deflate");
  const writer = inflater.writable.getWriter();
  const unpacked = new Response(inflater.readable).arrayBuffer();
  const written = writer.write(fromBase64(element.textContent ?? "")).then(() => writer.close());
  const planes = new Uint8Array((await Promise.all([unpacked, written]))[0]);
  if (element.dataset.kind === "json") return JSON.parse(new TextDecoder().decode(planes));

  const Kind = ARRAYS[/** @type {keyof typeof ARRAYS} */ (element.dataset.kind)];
  const width = Kind.BYTES_PER_ELEMENT;
  const length = planes.length / width;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < width; plane++) {
    for (let i = 0; i < length; i++) bytes[i * width + plane] = planes[plane * length + i];
  }
  return new Kind(bytes.buffer);
}

/** @param {string} name @returns {Promise<Rows>} */
export async function readRows(name) {
  const parts = ["starts", "steps", "values"].map((part) => readBlock(`${name}-${part}`));
  const [starts, columns, values] = await Promise.all(parts);
  for (let i = 1; i < columns.length; i++) columns[i] += columns[i - 1];
  return { starts, columns, values };
}

/** The value at a row and column, or 0.
 * @param {Rows} rows @param {number} row @param {number} column */
export function valueAt({ starts, columns, values }, row, column) {
  let [low, high] = [starts[row], starts[row + 1]];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (columns[middle] === column) return values[middle];
    if (columns[middle] < column) low = middle + 1;
    else high = middle;
  }
  return 0;
}

/** @param {Rows} rows @param {number} row @param {number} width */
export function denseRow({ starts, columns, values }, row, width) {
  const dense = new Float64Array(width);
  for (let at = starts[row]; at < starts[row + 1]; at++) dense[columns[at]] = values[at];
  return dense;
}
