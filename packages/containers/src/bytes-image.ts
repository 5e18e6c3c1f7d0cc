import { Slice } from '@russet/bytes';
import type { Context } from './context';
import type { Image } from './instant';

/** A long string, in pieces of equal length. */
export class BytesImage implements Image {
  readonly pieceCount: number;
  /** The pieces before this one will not be read again. */
  firstNeeded = 0;
  private readonly copies = new Map<number, Slice>();

  /**
   * `text` must have its array to itself, so that the bytes stay when the string moves or is freed.
   * Its owner finds the image in `context.byteImages`; without a context the bytes must never change.
   */
  constructor(
    private readonly text: Slice,
    private readonly pieceBytes: number,
    private readonly context?: Context,
  ) {
    this.pieceCount = Math.ceil(text.length / pieceBytes);
    if (context !== undefined) context.byteImages = (context.byteImages ?? new Map()).set(text.bytes, this);
  }

  get length(): number {
    return this.text.length;
  }

  piece(index: number): Slice {
    const { bytes, start, end } = this.text;
    const from = start + index * this.pieceBytes;
    return this.copies.get(index) ?? new Slice(bytes, from, Math.min(from + this.pieceBytes, end));
  }

  /** The string's bytes `from` up to `to` are about to change. */
  preserve(from: number, to: number): void {
    const { pieceBytes, copies } = this;
    const end = Math.min(to, this.length);
    if (from >= end) return;
    for (let i = Math.max(this.firstNeeded, Math.floor(from / pieceBytes)); i * pieceBytes < end; i++)
      if (!copies.has(i)) copies.set(i, this.piece(i).clone());
  }

  close(): void {
    this.context?.byteImages?.delete(this.text.bytes);
  }
}
