import { lzfCompress, Slice } from '@russet/bytes/internals';
import { BytesImage } from '@russet/containers/internals';
import { MAX_UNCOMPRESSED, MIN_SAVING, Output } from './output';

/** Work that stops at each `yield`, where the values that it reads may change. */
export type Slices<Result = void> = Generator<void, Result, void>;

/** What a step that writes nothing counts as. */
const STEP_BYTES = 8;

/** Bytes that wait in memory for their place in a file. A long string waits as it is, to be compressed in slices. */
export class Backlog extends Output {
  private readonly pieces: (Uint8Array | BytesImage)[];
  private steps = 0;
  private sliceStart = 0;

  constructor(
    compression: boolean,
    readonly sliceBytes: number,
  ) {
    const pieces: Backlog['pieces'] = [];
    super((chunk) => pieces.push(chunk), compression, false);
    this.pieces = pieces;
  }

  override string(text: Slice): void {
    if (text.length <= this.sliceBytes || text.length <= MAX_UNCOMPRESSED) super.string(text);
    else this.longString(new BytesImage(text.clone(), this.sliceBytes));
  }

  longString(image: BytesImage): void {
    this.flush();
    this.pieces.push(image);
  }

  /** Counts a step, and says whether a slice's worth of work has been done since the last `moveTo`. */
  readonly isDue = (): boolean =>
    this.offset - this.sliceStart + ++this.steps * STEP_BYTES >= this.sliceBytes || this.pieces.length > 0;

  /** Empties the backlog, also of what is added meanwhile. */
  *moveTo(file: Output): Slices {
    const { pieces, sliceBytes } = this;
    for (this.flush(); pieces.length > 0; ) {
      const piece = pieces.shift() as Uint8Array | BytesImage;
      if (piece instanceof BytesImage) yield* writeLongString(file, piece);
      else yield* writePieces(file, new BytesImage(new Slice(piece), sliceBytes));
      if (pieces.length === 0) this.flush();
    }
    this.steps = 0;
    this.sliceStart = this.offset;
  }
}

function* writePieces(file: Output, image: BytesImage): Slices {
  while (image.firstNeeded < image.pieceCount) {
    file.raw(image.piece(image.firstNeeded++));
    yield;
  }
}

function* writeLongString(file: Output, image: BytesImage): Slices {
  const compressed = file.compression ? yield* compress(image) : undefined;
  if (compressed === undefined) {
    file.length(image.length);
    yield* writePieces(file, image);
    return;
  }
  image.firstNeeded = image.pieceCount;
  file.compressedHead(
    compressed.reduce((sum, { length }) => sum + length, 0),
    image.length,
  );
  for (const piece of compressed) {
    file.raw(new Slice(piece));
    yield;
  }
}

/** Pieces of LZF data in a row are LZF data. It gives up as soon as the pieces so far have saved nothing. */
function* compress(image: BytesImage): Slices<Uint8Array[] | undefined> {
  const pieces: Uint8Array[] = [];
  const room = new Uint8Array(image.piece(0).length * 2 + 8);
  for (let index = 0, saved = 0; index < image.pieceCount; index++) {
    const piece = image.piece(index);
    const length = lzfCompress(piece, room, 0, room.length);
    saved += piece.length - length;
    if (length === 0 || saved < MIN_SAVING) return undefined;
    pieces.push(room.slice(0, length));
    yield;
  }
  return pieces;
}
