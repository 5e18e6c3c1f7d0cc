export const SLAB_BYTES = 65536;

/** Anything longer gets an array of its own. */
export const MAX_SLAB_BLOCK = 16384;

/** Steps of 8 bytes up to 256, then 16 steps per doubling, each widened to leave no tail in its slab. */
function blockSizes(): number[] {
  const sizes = new Set<number>();
  for (let size = 8; size <= MAX_SLAB_BLOCK; size += size < 256 ? 8 : 1 << (27 - Math.clz32(size))) {
    sizes.add(size <= 2048 ? size : Math.floor(SLAB_BYTES / Math.floor(SLAB_BYTES / size)) & ~7);
  }
  return [...sizes];
}

export const BLOCK_SIZES = Int32Array.from(blockSizes());

const CLASS_BY_EIGHTHS = new Uint8Array(MAX_SLAB_BLOCK / 8 + 1);
for (let sizeClass = 1; sizeClass < BLOCK_SIZES.length; sizeClass++)
  CLASS_BY_EIGHTHS.fill(sizeClass, BLOCK_SIZES[sizeClass - 1] / 8 + 1, BLOCK_SIZES[sizeClass] / 8 + 1);

export function sizeClassOf(size: number): number {
  return CLASS_BY_EIGHTHS[(size + 7) >> 3];
}

/** The capacity of the block that a request for `size` bytes gets. */
export function blockSizeFor(size: number): number {
  return size > MAX_SLAB_BLOCK ? Math.ceil(size / 64) * 64 : BLOCK_SIZES[sizeClassOf(size)];
}
