import { lzfCompress, NO_BYTES, Slice } from '@russet/bytes/internals';
import { BytesImage } from '@russet/containers/internals';
import { MAX_UNCOMPRESSED, MIN_SAVING, Output } from './output';

/** Work that stops at each `yield`, where the values that it reads may change. */
export type Slices<Result = void> = Generator<void, Result, void>;

/** A string in pieces, such as a `BytesImage`. Each piece may be asked for twice. */
export interface LongString {
  readonly length: number;
  readonly pieceCount: number;
  /** Starts at 0. The writer raises it past the pieces that it will not ask for again. */
  firstNeeded: number;
  piece(index: number): Slice;
}

/** What a step that writes nothing counts as. */
const STEP_BYTES = 8;

/** Bytes that wait in memory for their place in a file. A long string waits as it is, to be compressed in slices. */
export class Backlog extends Output {
  private readonly pieces: (Uint8Array | LongString)[];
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

  longString(image: LongString): void {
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
      const piece = pieces.shift() as Uint8Array | LongString;
      if ('pieceCount' in piece) yield* writeLongString(file, piece);
      else yield* writePieces(file, new BytesImage(new Slice(piece), sliceBytes));
      if (pieces.length === 0) this.flush();
    }
    this.steps = 0;
    this.sliceStart = this.offset;
  }
}

function* writePieces(file: Output, image: LongString): Slices {
  while (image.firstNeeded < image.pieceCount) {
    file.raw(image.piece(image.firstNeeded++));
    yield;
  }
}

function* writeLongString(file: Output, image: LongString): Slices {
  const compressed = file.compression && image.length > MAX_UNCOMPRESSED ? yield* compress(image) : undefined;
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
function* compress(image: LongString): Slices<Uint8Array[] | undefined> {
  const pieces: Uint8Array[] = [];
  let room = NO_BYTES;
  for (let index = 0, saved = 0; index < image.pieceCount; index++) {
    const piece = image.piece(index);
    if (room.length < piece.length * 2 + 8) room = new Uint8Array(piece.length * 2 + 8);
    const length = lzfCompress(piece, room, 0, room.length);
    saved += piece.length - length;
    if (length === 0 || saved < MIN_SAVING) return undefined;
    pieces.push(room.slice(0, length));
    yield;
  }
  return pieces;
}
