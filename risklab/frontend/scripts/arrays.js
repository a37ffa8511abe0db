// Arrays in Plotly's binary form, as rendering/serialization.py writes them.

// Plotly would leave a gap at an infinite value.
const MAX_DRAWN_MAGNITUDE = 1e30;

export function decodeBase64(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

export function decodeArray(values) {
  return values.bdata ? new Float32Array(decodeBase64(values.bdata).buffer) : values;
}

export function encodeArray(values) {
  const clamped = values.map((value) => Math.min(Math.max(value, -MAX_DRAWN_MAGNITUDE), MAX_DRAWN_MAGNITUDE));
  const bytes = new Uint8Array(new Float32Array(clamped).buffer);
  let binary = "";
  for (let start = 0; start < bytes.length; start += 8192) binary += String.fromCharCode.apply(null, bytes.subarray(start, start + 8192));
  return { dtype: "f4", bdata: btoa(binary), shape: String(clamped.length) };
}
