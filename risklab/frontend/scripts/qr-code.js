// A QR code (ISO/IEC 18004) of an address. A static site learns its own address only in the browser.
//
// It uses byte mode, error correction level L and mask 2, in three versions whose blocks are equal.

const QR_VERSIONS = [
  { version: 5, blockCount: 1, dataLength: 108, checkLength: 26, alignment: [6, 30] },
  { version: 9, blockCount: 2, dataLength: 116, checkLength: 30, alignment: [6, 26, 46], versionBits: 0x09a99 },
  { version: 13, blockCount: 4, dataLength: 107, checkLength: 26, alignment: [6, 34, 62], versionBits: 0x0d847 },
];
const QR_FORMAT_BITS = 0x7daa;
const QR_MARGIN_MODULES = 4;

const listIndices = (length) => [...Array(length).keys()];
const formatBits = (value, length) => value.toString(2).padStart(length, "0");

function multiplyInGaloisField(a, b) {
  return listIndices(8).reduce((product, bit) => (product << 1) ^ ((product >> 7) * 0x11d) ^ (((b >> (7 - bit)) & 1) * a), 0);
}

// The Reed–Solomon remainder of `data`.
function computeCheckBytes(data, length) {
  let generator = [1];
  for (let degree = 0, root = 1; degree < length; degree++, root = multiplyInGaloisField(root, 2)) {
    generator = [...generator, 0].map((value, index) => value ^ multiplyInGaloisField(generator[index - 1] ?? 0, root));
  }
  const divide = ([first, ...rest], byte) => [...rest, 0].map((value, index) => value ^ multiplyInGaloisField(generator[index + 1], first ^ byte));
  return data.reduce(divide, Array(length).fill(0));
}

function encodeQrBits(bytes, { version, blockCount, dataLength, checkLength }) {
  const bits = `0100${formatBits(bytes.length, version < 10 ? 8 : 16)}${bytes.map((byte) => formatBits(byte, 8)).join("")}0000`;
  const data = bits.match(/.{8}/g).map((byte) => parseInt(byte, 2));
  if (data.length > blockCount * dataLength) return null;
  data.push(...listIndices(blockCount * dataLength - data.length).map((index) => (index % 2 ? 0x11 : 0xec)));
  const blocks = listIndices(blockCount).map((index) => data.slice(index * dataLength, (index + 1) * dataLength));
  const interleave = (rows) => rows[0].flatMap((_, index) => rows.map((row) => row[index]));
  return [blocks, blocks.map((block) => computeCheckBytes(block, checkLength))].flatMap(interleave).map((byte) => formatBits(byte, 8)).join("");
}

// Returns rows of modules in which only the function patterns are set.
function makeQrPatterns({ version, alignment, versionBits }) {
  const size = 17 + 4 * version;
  const rows = listIndices(size).map(() => Array(size).fill(null));
  function drawRings(row, column, rings) {
    for (const y of listIndices(size)) {
      for (const x of listIndices(size)) rows[y][x] = rings[Math.max(Math.abs(y - row), Math.abs(x - column))] ?? rows[y][x];
    }
  }
  for (const [row, column] of [[3, 3], [3, size - 4], [size - 4, 3]]) drawRings(row, column, [1, 1, 0, 1, 0]);
  for (const row of alignment) for (const column of alignment) if (rows[row][column] === null) drawRings(row, column, [1, 0, 1]);
  for (const index of listIndices(size)) rows[6][index] = rows[index][6] ??= 1 - (index % 2);
  for (const index of listIndices(15)) {
    const bit = (QR_FORMAT_BITS >> index) & 1;
    rows[index < 6 ? index : index < 8 ? index + 1 : size - 15 + index][8] = bit;
    rows[8][index < 8 ? size - 1 - index : index === 8 ? 7 : 14 - index] = bit;
  }
  rows[size - 8][8] = 1;
  for (const index of listIndices(versionBits ? 18 : 0)) {
    const [near, far] = [Math.floor(index / 3), size - 11 + (index % 3)];
    rows[near][far] = rows[far][near] = (versionBits >> index) & 1;
  }
  return rows;
}

// Returns rows of 0 and 1, or null if `text` has more than 425 bytes.
export function encodeQrCode(text) {
  const bytes = [...new TextEncoder().encode(text)];
  const format = QR_VERSIONS.find((candidate) => encodeQrBits(bytes, candidate));
  if (!format) return null;
  const [bits, rows] = [encodeQrBits(bytes, format), makeQrPatterns(format)];
  let bitIndex = 0;
  for (let right = rows.length - 1, isUpward = true; right > 0; right -= right === 8 ? 3 : 2, isUpward = !isUpward) {
    for (const row of isUpward ? rows.toReversed() : rows) {
      for (const column of [right, right - 1]) row[column] ??= Number(bits[bitIndex++] ?? 0) ^ (column % 3 === 0);
    }
  }
  return rows;
}

export function drawQrCode(canvas, text) {
  const rows = encodeQrCode(text);
  canvas.hidden = !rows;
  if (!rows) return;
  canvas.width = canvas.height = rows.length + 2 * QR_MARGIN_MODULES;
  const context = canvas.getContext("2d");
  rows.forEach((row, y) => row.forEach((isDark, x) => isDark && context.fillRect(x + QR_MARGIN_MODULES, y + QR_MARGIN_MODULES, 1, 1)));
}
