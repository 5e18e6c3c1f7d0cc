import { Listpack, parseDoubleLoosely, Slice } from '@russet/bytes/internals';
import { corrupt, unsupported } from '../errors';
import { PACKED_NODE, PLAIN_NODE, RdbType, VALKEY_VERSION } from '../format';
import { readArray } from './array';
import type { Input } from './input';
import { readModuleId, skipModuleItems } from './module';
import { type PartFormat, type StoredTypeName, StoredValue } from './stored-value';
import { readStream } from './stream';
import { readList, readString } from './string-table';
import { Validator } from './validate';

/** The field names that hashes share, by the number that the file gave them. */
type Templates = Map<number, Slice[]>;

/** Notes a value's strings and numbers, leaving `input` after it. */
type Parse = (input: Input, value: StoredValue, templates: Templates) => void;

function oneString(input: Input, { strings }: StoredValue): void {
  strings.add(input);
}

function manyStrings(perElement: number): Parse {
  return (input, { strings }) => {
    for (let left = input.length() * perElement; left > 0; left--) strings.add(input);
  };
}

function scoredMembers(readScore: (input: Input) => number): Parse {
  return (input, { strings, numbers }) => {
    for (let left = input.length(); left > 0; left--) {
      strings.add(input);
      numbers.push(readScore(input));
    }
  };
}

function textScore(input: Input): number {
  const length = input.byte();
  if (length >= 253) return [Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY][length - 253];
  return parseDoubleLoosely(new Slice(input.bytes, input.take(length), input.at)) ?? Number.NaN;
}

function quicklistNodes(input: Input, { strings, numbers }: StoredValue): void {
  for (let left = input.length(); left > 0; left--) {
    const kind = input.length();
    if (kind !== PLAIN_NODE && kind !== PACKED_NODE) corrupt(`unknown kind of quicklist node ${kind}`);
    numbers.push(kind);
    strings.add(input);
  }
}

/** Each field follows its deadline, which is 0 for none and otherwise counts from 1 at the earliest. */
function fieldsWithDeadlines(input: Input, value: StoredValue): void {
  const origin = value.type === RdbType.HashDeadlines ? Number(input.signed()) - 1 : 0;
  value.hasDeadlines = true;
  for (let left = input.length(); left > 0; left--) {
    const distance = input.length();
    value.numbers.push(distance === 0 ? 0 : origin + distance);
    value.strings.add(input);
    value.strings.add(input);
  }
}

/** In Valkey the deadline comes last, and is -1 for none. */
function valkeyFields(input: Input, value: StoredValue): void {
  value.hasDeadlines = true;
  for (let left = input.length(); left > 0; left--) {
    value.strings.add(input);
    value.strings.add(input);
    const deadline = Number(input.signed());
    // A deadline of 0 is long past, but here 0 would mean none.
    value.numbers.push(deadline === -1 ? 0 : deadline || 1);
  }
}

function listpackEx(input: Input, value: StoredValue): void {
  // The earliest deadline is only a hint, and can be stale.
  if (value.type === RdbType.HashListpackEx) input.take(8);
  value.hasDeadlines = true;
  value.strings.add(input);
}

function ownTemplate(input: Input): Slice[] {
  const form = input.length();
  if (form > 1) corrupt(`unknown form of hash template ${form}`);
  return form === 0 ? [...Listpack.fromBytes(readString(input).bytes)] : readList(input, readString);
}

function templateValues(input: Input, value: StoredValue, fields: Slice[] | undefined): void {
  value.templateFields = fields ?? corrupt('a hash names a template that was not defined');
  const count = value.format === 'plain' ? value.templateFields.length : 1;
  for (let i = 0; i < count; i++) value.strings.add(input);
}

function withOwnTemplate(input: Input, value: StoredValue): void {
  templateValues(input, value, ownTemplate(input));
}

function withTemplate(input: Input, value: StoredValue, templates: Templates): void {
  templateValues(input, value, templates.get(input.length()));
}

/** The template's number is the first element of the listpack. */
function withPackedTemplate(input: Input, value: StoredValue, templates: Templates): void {
  const start = input.at;
  const id = Listpack.fromBytes(readString(input).bytes).integerAt(0);
  input.at = start;
  templateValues(input, value, templates.get(Number(id)));
}

function moduleValue(input: Input, value: StoredValue): void {
  value.module = readModuleId(input);
  skipModuleItems(input);
}

function draftModuleValue(input: Input): void {
  unsupported(`a value of the module type ${readModuleId(input).name} has a pre-release format`);
}

function arrayValue(input: Input, value: StoredValue): void {
  value.array = readArray(input);
}

type Layout = [StoredTypeName, PartFormat, Parse];

const LAYOUTS: Record<RdbType, Layout> = {
  [RdbType.String]: ['string', 'plain', oneString],
  [RdbType.List]: ['list', 'plain', manyStrings(1)],
  [RdbType.ListZiplist]: ['list', 'ziplist', oneString],
  [RdbType.ListZiplists]: ['list', 'ziplist', manyStrings(1)],
  [RdbType.ListQuicklist]: ['list', 'listpack', quicklistNodes],
  [RdbType.Set]: ['set', 'plain', manyStrings(1)],
  [RdbType.SetIntset]: ['set', 'intset', oneString],
  [RdbType.SetListpack]: ['set', 'listpack', oneString],
  [RdbType.SortedSetTextScores]: ['zset', 'plain', scoredMembers(textScore)],
  [RdbType.SortedSet]: ['zset', 'plain', scoredMembers((input) => input.double())],
  [RdbType.SortedSetZiplist]: ['zset', 'ziplist', oneString],
  [RdbType.SortedSetListpack]: ['zset', 'listpack', oneString],
  [RdbType.Hash]: ['hash', 'plain', manyStrings(2)],
  [RdbType.HashZipmap]: ['hash', 'zipmap', oneString],
  [RdbType.HashZiplist]: ['hash', 'ziplist', oneString],
  [RdbType.HashListpack]: ['hash', 'listpack', oneString],
  [RdbType.DraftHashDeadlines]: ['hash', 'plain', fieldsWithDeadlines],
  [RdbType.HashDeadlines]: ['hash', 'plain', fieldsWithDeadlines],
  [RdbType.DraftHashListpackEx]: ['hash', 'listpack', listpackEx],
  [RdbType.HashListpackEx]: ['hash', 'listpack', listpackEx],
  [RdbType.HashOwnTemplateListpack]: ['hash', 'listpack', withOwnTemplate],
  [RdbType.HashOwnTemplate]: ['hash', 'plain', withOwnTemplate],
  [RdbType.HashTemplateListpack]: ['hash', 'listpack', withPackedTemplate],
  [RdbType.HashTemplate]: ['hash', 'plain', withTemplate],
  [RdbType.Stream]: ['stream', 'listpack', readStream],
  [RdbType.StreamWithCounters]: ['stream', 'listpack', readStream],
  [RdbType.StreamWithActiveTimes]: ['stream', 'listpack', readStream],
  [RdbType.StreamWithIdempotency]: ['stream', 'listpack', readStream],
  [RdbType.StreamWithReleases]: ['stream', 'listpack', readStream],
  [RdbType.Array]: ['array', 'plain', arrayValue],
  [RdbType.DraftModule]: ['module', 'plain', draftModuleValue],
  [RdbType.Module]: ['module', 'plain', moduleValue],
};

const VALKEY_HASH_DEADLINES: Layout = ['hash', 'plain', valkeyFields];

function layoutOf(type: RdbType, version: number): Layout | undefined {
  if (version !== VALKEY_VERSION || type < RdbType.DraftHashDeadlines) return LAYOUTS[type];
  return type === RdbType.DraftHashDeadlines ? VALKEY_HASH_DEADLINES : undefined;
}

/** Reads one value after another into the same `StoredValue`. */
export class ValueParser {
  readonly value = new StoredValue();
  readonly templates: Templates = new Map();
  private readonly validator = new Validator();
  private parseBody: Parse = oneString;

  /** Takes the type byte, which comes before the key. */
  expect(type: RdbType, version: number): void {
    const layout = layoutOf(type, version) ?? corrupt(`unknown value type ${type}`);
    this.value.reset(type, layout[0], layout[1]);
    this.parseBody = layout[2];
  }

  read(input: Input): StoredValue {
    const { value } = this;
    const start = input.at;
    this.parseBody(input, value, this.templates);
    value.body.point(input.bytes, start, input.at);
    value.strings.expand(input);
    this.validator.validate(value);
    return value;
  }
}
