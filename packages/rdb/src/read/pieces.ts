import { CorruptDataError, type Growable, Slice } from '@russet/bytes/internals';
import { type Cell, type Stream, StreamBuilder } from '@russet/containers/internals';
import { RdbError } from '../errors';
import { GatheredString } from './gathered-string';
import type { Input } from './input';
import { text } from './layouts';
import { atOnce, patiently, type Reading, stepsAtHand } from './reading';
import type { KeyRecord } from './records';
import type { StoredValue } from './stored-value';
import { GroupsParser, readStreamCounters } from './stream';
import { integerIn, StringForm, StringHead } from './string-table';
import { NodeValidator } from './validate-stream';
import type { ValueParser } from './value-parser';

/** Builds a value from its pieces. Once it has had the last, the value has `isPiece` and its whole length. */
export interface PieceLoader {
  readonly cell: Cell;
  /** The number of elements is only stated. */
  open(value: StoredValue, stated: number): void;
  /** Throws `RdbError` for a member that it has already. */
  add(piece: StoredValue): void;
}

export interface PieceTaker {
  readonly loader: PieceLoader;
  /** Where a string key's bytes will stay, if that is known, so that they need not be copied at the end. */
  roomForString(record: KeyRecord, length: number): Growable | undefined;
}

/** The checks of a value that is read whole, in their order. They all follow its parsing. */
enum Stage {
  Expansion,
  Parts,
  Elements,
  Building,
  None,
}

/**
 * Reads one value as its bytes arrive: each time as many elements as are at hand, which are validated and
 * passed on. A fault is held to the end of the value, since one from an earlier stage may yet come, and is
 * likelier to be the cause. So what is reported never depends on where the chunks were cut.
 */
export class PieceParser {
  private readonly value: StoredValue;
  private readonly nodes: NodeValidator | undefined;
  private length = 0;
  private fault: unknown = undefined;
  private failedStage = Stage.None;

  constructor(
    private readonly input: Input,
    private readonly parser: ValueParser,
    private readonly loader: PieceLoader,
    private readonly roomForString?: (length: number) => Growable | undefined,
  ) {
    this.value = parser.value;
    this.nodes = this.value.typeName === 'stream' ? new NodeValidator() : undefined;
  }

  *read(): Reading {
    const { input, parser, value, nodes } = this;
    const stated = yield* patiently(input, () => parser.readHead(input));
    value.isPiece = true;
    this.loader.open(value, stated);
    for (let left = stated; left > 0; this.passOn())
      left -= this.readAtHand(left) || (yield* this.gatherElement());
    value.length = this.length;
    if (nodes !== undefined) yield* this.readRestOfStream(nodes);
    if (this.failedStage !== Stage.None) throw this.fault;
  }

  /** Returns the number of elements read. */
  private readAtHand(most: number): number {
    const { input, parser, value } = this;
    let wholeStrings = 0;
    value.clearParts();
    const count = stepsAtHand(input, most, () => {
      parser.readElement(input);
      wholeStrings = value.strings.count;
    });
    value.strings.count = wholeStrings;
    return count;
  }

  /** Reads one element that goes on past the bytes at hand. */
  private *gatherElement(): Reading<1> {
    const { input, value } = this;
    value.clearParts();
    for (const field of this.parser.layout.fields) {
      if (field === text) value.strings.addGathered(yield* this.gatherString());
      else yield* patiently(input, () => field(input, value));
    }
    return 1;
  }

  private *gatherString(): Reading<Slice> {
    const { input } = this;
    const head = new StringHead();
    const storedLength = yield* patiently(input, () => head.read(input));
    if (head.form === StringForm.Integer) {
      const start = yield* patiently(input, () => input.take(storedLength));
      return Slice.from(String(integerIn(new Slice(input.bytes, start, input.at))));
    }
    const isValue = this.value.typeName === 'string';
    const room = isValue ? this.roomForString?.(head.expandedLength || storedLength) : undefined;
    const string = new GatheredString(head, storedLength, room);
    for (;;) {
      if (!this.attempt(Stage.Expansion, () => string.take(input))) string.skip(input);
      if (string.left === 0) return string.text;
      input.wantedEnd = input.at + string.left;
      yield;
    }
  }

  private passOn(): void {
    const { input, value, nodes } = this;
    const { validator } = this.parser;
    this.attempt(Stage.Expansion, () => value.strings.expand(input));
    this.attempt(Stage.Parts, () => validator.validateParts(value));
    this.attempt(Stage.Elements, () => (nodes ? nodes.add(value) : validator.validateElements(value)));
    this.attempt(Stage.Building, () => this.loader.add(value));
    this.length += value.length;
  }

  private *readRestOfStream(nodes: NodeValidator): Reading {
    const { input, value } = this;
    const stored = yield* patiently(input, () => readStreamCounters(input, value.type));
    this.attempt(Stage.Elements, () => nodes.finish(stored));
    const isSound = this.failedStage === Stage.None;
    const builder = isSound ? new StreamBuilder(this.loader.cell.object as Stream) : undefined;
    const groups = new GroupsParser(input, value.type, stored, builder);
    while (!groups.readAtHand()) yield;
    builder?.finish();
    value.stream = stored;
    value.length = stored.length;
  }

  /** Does the work unless its stage or an earlier one has failed, and says whether it went well. */
  private attempt(stage: Stage, work: () => void): boolean {
    if (stage >= this.failedStage) return false;
    try {
      work();
      return true;
    } catch (error) {
      if (!(error instanceof RdbError || error instanceof CorruptDataError)) throw error;
      this.fault = error;
      this.failedStage = stage;
      return false;
    }
  }
}

/** Reads a value that is all at hand. A stream goes to the loader, since its groups are checked by building them. */
export function readFor(loader: PieceLoader, parser: ValueParser, input: Input): StoredValue {
  if (parser.value.typeName !== 'stream') return parser.read(input, true);
  atOnce(new PieceParser(input, parser, loader).read());
  return parser.value;
}
