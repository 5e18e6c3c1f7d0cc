import { CorruptDataError, type Growable, Slice } from '@russet/bytes/internals';
import { type Cell, type Stream, StreamBuilder } from '@russet/containers/internals';
import { RdbError } from '../errors';
import { GatheredString } from './gathered-string';
import type { Input } from './input';
import { text } from './layouts';
import { patiently, type Reading, stepsAtHand } from './reading';
import type { KeyRecord } from './records';
import type { StoredValue } from './stored-value';
import { GroupsParser, readStreamCounters, type StoredStream } from './stream';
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
  private builder: StreamBuilder | undefined = undefined;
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
    const stated = this.open(yield* patiently(input, () => parser.readHead(input)));
    for (let left = stated; left > 0; this.passOn())
      left -= this.readAtHand(left) || (yield* this.gatherElement());
    value.length = this.length;
    if (nodes !== undefined) {
      const groups = this.groupsAfter(yield* patiently(input, () => readStreamCounters(input, value.type)));
      while (!groups.readAtHand()) yield;
    }
    this.finish();
  }

  /** The same for a stream that is all at hand, without the cost of being able to wait. */
  readWholeStream(): void {
    const { input, parser, value } = this;
    for (let left = this.open(parser.readHead(input)); left > 0; left--) parser.readElement(input);
    this.passOn();
    this.groupsAfter(readStreamCounters(input, value.type)).readAll();
    this.finish();
  }

  private open(stated: number): number {
    this.value.isPiece = true;
    this.loader.open(this.value, stated);
    return stated;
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
    let stage = Stage.Expansion;
    try {
      for (; stage < this.failedStage; stage++) this.run(stage);
    } catch (error) {
      this.hold(error, stage);
    }
    this.length += this.value.length;
  }

  private run(stage: Stage): void {
    const { value, nodes } = this;
    const { validator } = this.parser;
    if (stage === Stage.Expansion) value.strings.expand(this.input);
    else if (stage === Stage.Parts) validator.validateParts(value);
    else if (stage === Stage.Building) this.loader.add(value);
    else if (nodes === undefined) validator.validateElements(value);
    else nodes.add(value);
  }

  private groupsAfter(stored: StoredStream): GroupsParser {
    const { input, value } = this;
    this.attempt(Stage.Elements, () => this.nodes?.finish(stored));
    if (this.failedStage === Stage.None) this.builder = new StreamBuilder(this.loader.cell.object as Stream);
    value.stream = stored;
    value.length = stored.length;
    return new GroupsParser(input, value.type, stored, this.builder);
  }

  private finish(): void {
    this.builder?.finish();
    if (this.failedStage !== Stage.None) throw this.fault;
  }

  /** Does the work unless its stage or an earlier one has failed, and says whether it went well. */
  private attempt(stage: Stage, work: () => void): boolean {
    if (stage >= this.failedStage) return false;
    try {
      work();
      return true;
    } catch (error) {
      this.hold(error, stage);
      return false;
    }
  }

  private hold(error: unknown, stage: Stage): void {
    if (!(error instanceof RdbError || error instanceof CorruptDataError)) throw error;
    this.fault = error;
    this.failedStage = stage;
  }
}

/** Reads a value that is all at hand. A stream goes to the loader, since its groups are checked by building them. */
export function readFor(loader: PieceLoader, parser: ValueParser, input: Input): StoredValue {
  if (parser.value.typeName !== 'stream') return parser.read(input, true);
  new PieceParser(input, parser, loader).readWholeStream();
  return parser.value;
}
