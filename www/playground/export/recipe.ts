/** The signature and the header chunk, which every PNG starts with. */
const HEAD = 33;
/** A chunk's length, type and checksum. */
const FRAMING = 12;

/** `png` with the text chunks of `original`, among which is its recipe. */
export async function withRecipeOf(original: Blob, png: Blob): Promise<Blob> {
  const bytes = await original.arrayBuffer();
  const chunks: ArrayBuffer[] = [];
  for (let start = HEAD; start < bytes.byteLength;) {
    const end = start + FRAMING + new DataView(bytes).getUint32(start);
    if (new TextDecoder().decode(bytes.slice(start + 4, start + 8)) === 'iTXt') chunks.push(bytes.slice(start, end));
    start = end;
  }
  return new Blob([png.slice(0, HEAD), ...chunks, png.slice(HEAD)], { type: 'image/png' });
}
