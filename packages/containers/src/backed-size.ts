/**
 * The room to set aside when `needed` of a `stated` size has arrived from outside: under `ratio` times what is
 * needed, so that a false claim costs little. The steps count down from the stated size, so the last one
 * moves only a `ratio`th of it.
 */
export function backedSize(stated: number, needed: number, ratio: number): number {
  let size = stated;
  while (size > 1 && size >= needed * ratio) size = Math.ceil(size / ratio);
  return size;
}
