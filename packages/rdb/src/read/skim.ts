import { Slice } from '@russet/bytes';
import { corrupt } from '../errors';
import { RdbType } from '../format';
import { Input } from './input';
import { text } from './layouts';
import { ItemTag, readModuleId } from './module';
import { atOnce, patiently, type Reading, rewind } from './reading';
import type { StoredValue } from './stored-value';
import { GroupsParser, readStreamCounters } from './stream';
import { integerIn, StringForm, StringHead } from './string-table';
import type { ValueParser } from './value-parser';

/** Hears how large the things in a value are, in their order. */
export interface Meter {
  /** Comes first. The value's type and format are known, and nothing of its contents. */
  open(value: StoredValue): void;
  /** A part, a module's string or an array's, by its length once it is decoded. */
  string(length: number): void;
  /** A module's number. */
  number(): void;
  /** The index of an array's element, before its string if it is one. */
  index(index: number): void;
}

/** The tags of an array's elements that eight bytes follow. A string follows the others. */
const ARRAY_INTEGER = 1;
const ARRAY_DOUBLE = 2;

/**
 * Steps over a value of any size while holding none of it, and tells a meter of what it passes. Only the framing is
 * checked. The value is left with its type, its module and a stream's counters, but no parts, length or body.
 */
export class Skimmer {
  private readonly head = new StringHead();
  private readonly slice = new Slice();
  /** The bytes of the last string that are still to be stepped over. */
  private unread = 0;

  constructor(private readonly meter: Meter) {}

  *skim(input: Input, parser: ValueParser): Reading {
    const { value, layout } = parser;
    value.clearParts();
    if (value.type === RdbType.Module || value.type === RdbType.Array)
      return yield* this.skimItems(input, value);
    const { fields } = layout;
    const total = fields.length * (yield* patiently(input, () => parser.readHead(input)));
    let done = 0;
    this.meter.open(value);
    yield* this.walk(input, () => {
      if (done === total) return false;
      const field = fields[done % fields.length];
      if (field === text) {
        this.meter.string(this.readStringHead(input));
      } else {
        field(input, value);
        value.clearParts();
      }
      done++;
      return true;
    });
    if (value.typeName !== 'stream') return;
    value.stream = yield* patiently(input, () => readStreamCounters(input, value.type));
    const groups = new GroupsParser(input, value.type, value.stream);
    while (!groups.readAtHand()) yield;
  }

  /** Tells the meter the same of a value that was read whole. */
  measure(value: StoredValue): void {
    if (value.type === RdbType.Module || value.type === RdbType.Array) {
      atOnce(this.skimItems(new Input().point(value.body), value));
      return;
    }
    this.meter.open(value);
    for (let i = 0; i < value.partCount; i++) this.meter.string(value.part(i, this.slice).length);
  }

  private skimItems(input: Input, value: StoredValue): Reading {
    this.meter.open(value);
    return value.type === RdbType.Array ? this.skimArray(input) : this.skimModule(input, value);
  }

  private *skimModule(input: Input, value: StoredValue): Reading {
    value.module = yield* patiently(input, () => readModuleId(input));
    yield* this.walk(input, () => {
      const tag = input.length();
      if (tag === ItemTag.End) return false;
      if (tag === ItemTag.Signed || tag === ItemTag.Unsigned) input.unsigned();
      else if (tag === ItemTag.Float || tag === ItemTag.Double) input.take(tag === ItemTag.Float ? 4 : 8);
      else if (tag !== ItemTag.String) corrupt(`unknown tag ${tag} in a module's data`);
      if (tag === ItemTag.String) this.meter.string(this.readStringHead(input));
      else this.meter.number();
      return true;
    });
  }

  private *skimArray(input: Input): Reading {
    let left = yield* patiently(input, () => {
      const count = input.length();
      const hasLastInsert = input.length() !== 0;
      if (hasLastInsert) input.unsigned();
      return count;
    });
    yield* this.walk(input, () => {
      if (left === 0) return false;
      const index = Number(input.unsigned());
      const tag = input.length();
      const isNumber = tag === ARRAY_INTEGER || tag === ARRAY_DOUBLE;
      if (isNumber) this.unread = 8;
      const length = isNumber ? 0 : this.readStringHead(input);
      this.meter.index(index);
      if (!isNumber) this.meter.string(length);
      left--;
      return true;
    });
  }

  /** Takes steps until one returns false. Each may be cut off and tried again, so it reads before it changes anything. */
  private *walk(input: Input, step: () => boolean): Reading {
    for (;;) {
      const passed = Math.min(this.unread, input.end - input.at);
      this.unread -= passed;
      const at = input.take(passed) + passed;
      try {
        if (this.unread > 0) yield;
        else if (!step()) return;
      } catch (error) {
        rewind(input, at, error);
        yield;
      }
    }
  }

  /** Returns the length that the string decodes to, and leaves its bytes to `walk`. */
  private readStringHead(input: Input): number {
    const { head } = this;
    const stored = head.read(input);
    if (head.form === StringForm.Integer)
      return `${integerIn(this.slice.point(input.bytes, input.take(stored), input.at))}`.length;
    this.unread = stored;
    return head.expandedLength || stored;
  }
}
