import { RDB_VERSION, RdbType } from '../format';
import type { Input } from './input';
import { layoutOf, type Templates, text } from './layouts';
import { StoredValue } from './stored-value';
import { skimStream } from './stream';
import { Validator } from './validate';

/** Reads one value after another into the same `StoredValue`. */
export class ValueParser {
  readonly value = new StoredValue();
  readonly templates: Templates = new Map();
  readonly validator = new Validator();
  layout = layoutOf(RdbType.String, RDB_VERSION);

  /** Takes the type byte, which comes before the key. */
  expect(type: RdbType, version: number): void {
    const layout = layoutOf(type, version);
    this.value.reset(type, layout.typeName, layout.format);
    this.layout = layout;
  }

  /** Reads the whole value. If it `isLoadedAtOnce`, bytes that the loader only copies need last no longer. */
  read(input: Input, isLoadedAtOnce = false): StoredValue {
    const { value } = this;
    const start = input.at;
    for (let left = this.readHead(input); left > 0; left--) this.readElement(input);
    if (value.typeName === 'stream') value.stream = skimStream(input, value.type, start);
    value.body.point(input.bytes, start, input.at);
    if (isLoadedAtOnce && value.isFlat) value.strings.expandBriefly(input);
    else value.strings.expand(input);
    this.validator.validate(value);
    return value;
  }

  /** Returns the stated number of elements. */
  readHead(input: Input): number {
    return this.layout.head(input, this.value, this.templates);
  }

  readElement(input: Input): void {
    const { fields } = this.layout;
    for (let i = 0; i < fields.length; i++) {
      // Named, the commonest is inlined.
      if (fields[i] === text) text(input, this.value);
      else fields[i](input, this.value);
    }
  }
}
