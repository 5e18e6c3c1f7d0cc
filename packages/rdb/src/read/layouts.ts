// How each type of value is stored: a head, and then a number of elements that all have the same fields.
import { Listpack, parseDoubleLoosely, Slice } from '@russet/bytes/internals';
import { corrupt, unsupported } from '../errors';
import { PACKED_NODE, PLAIN_NODE, RdbType, VALKEY_VERSION } from '../format';
import { readArrayElement, readArrayHead } from './array';
import type { Input } from './input';
import { readModuleId, skipModuleItems } from './module';
import type { PartFormat, StoredTypeName, StoredValue } from './stored-value';
import { readMasterId } from './stream';
import { readList, readString } from './string-table';

/** The field names that hashes share, by the number that the file gave them. */
export type Templates = Map<number, Slice[]>;

/** Reads what comes before the elements, and returns their number. */
type Head = (input: Input, value: StoredValue, templates: Templates) => number;

/** Notes one string or number of an element, once it has read all of it. */
export type Field = (input: Input, value: StoredValue) => void;

export interface Layout {
  typeName: StoredTypeName;
  format: PartFormat;
  head: Head;
  fields: Field[];
  /** Whether its elements make sense a few at a time. A value of any other layout is only ever read whole. */
  isDivisible: boolean;
}

export const text: Field = (input, { strings }) => strings.add(input);

const one: Head = () => 1;
const count: Head = (input) => input.length();

const score: Field = (input, { numbers }) => numbers.push(input.double());

function textScore(input: Input, { numbers }: StoredValue): void {
  const length = input.byte();
  if (length >= 253)
    numbers.push([Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY][length - 253]);
  else numbers.push(parseDoubleLoosely(new Slice(input.bytes, input.take(length), input.at)) ?? Number.NaN);
}

function nodeKind(input: Input, { numbers }: StoredValue): void {
  const kind = input.length();
  if (kind !== PLAIN_NODE && kind !== PACKED_NODE) corrupt(`unknown kind of quicklist node ${kind}`);
  numbers.push(kind);
}

function countWithDeadlines(input: Input, value: StoredValue): number {
  value.deadlineOrigin = value.type === RdbType.HashDeadlines ? Number(input.signed()) - 1 : 0;
  value.hasDeadlines = true;
  return input.length();
}

/** It is 0 for none, and otherwise counts from 1 at the earliest. */
function deadline(input: Input, { numbers, deadlineOrigin }: StoredValue): void {
  const distance = input.length();
  numbers.push(distance === 0 ? 0 : deadlineOrigin + distance);
}

/** It is -1 for none. */
function valkeyDeadline(input: Input, { numbers }: StoredValue): void {
  const time = Number(input.signed());
  // A deadline of 0 is long past, but here 0 would mean none.
  numbers.push(time === -1 ? 0 : time || 1);
}

function listpackEx(input: Input, value: StoredValue): number {
  // The earliest deadline is only a hint, and can be stale.
  if (value.type === RdbType.HashListpackEx) input.take(8);
  value.hasDeadlines = true;
  return 1;
}

function follow(value: StoredValue, template: Slice[] | undefined): number {
  value.templateFields = template ?? corrupt('a hash names a template that was not defined');
  return value.format === 'plain' ? value.templateFields.length : 1;
}

function ownTemplate(input: Input, value: StoredValue): number {
  const form = input.length();
  if (form > 1) corrupt(`unknown form of hash template ${form}`);
  return follow(
    value,
    form === 0 ? [...Listpack.fromBytes(readString(input).bytes)] : readList(input, readString),
  );
}

const namedTemplate: Head = (input, value, templates) => follow(value, templates.get(input.length()));

/** The template's number is the first element of the listpack. */
function packedTemplate(input: Input, value: StoredValue, templates: Templates): number {
  const start = input.at;
  const id = Listpack.fromBytes(readString(input).bytes).integerAt(0);
  input.at = start;
  return follow(value, templates.get(Number(id)));
}

function moduleValue(input: Input, value: StoredValue): void {
  value.module = readModuleId(input);
  skipModuleItems(input);
}

function draftModuleValue(input: Input): void {
  unsupported(`a value of the module type ${readModuleId(input).name} has a pre-release format`);
}

function divisible(typeName: StoredTypeName, format: PartFormat, head: Head, ...fields: Field[]): Layout {
  return { typeName, format, head, fields, isDivisible: true };
}

function whole(typeName: StoredTypeName, format: PartFormat, head = one, field = text): Layout {
  return { typeName, format, head, fields: [field], isDivisible: false };
}

/** The rest of a stream follows its nodes: see `readStreamCounters`. */
const STREAM = divisible('stream', 'listpack', count, readMasterId, text);
const HASH_DEADLINES = divisible('hash', 'plain', countWithDeadlines, deadline, text, text);
const VALKEY_HASH_DEADLINES = divisible('hash', 'plain', countWithDeadlines, text, text, valkeyDeadline);

const LAYOUTS: Record<RdbType, Layout> = {
  [RdbType.String]: divisible('string', 'plain', one, text),
  [RdbType.List]: divisible('list', 'plain', count, text),
  [RdbType.ListZiplist]: whole('list', 'ziplist'),
  [RdbType.ListZiplists]: divisible('list', 'ziplist', count, text),
  [RdbType.ListQuicklist]: divisible('list', 'listpack', count, nodeKind, text),
  [RdbType.Set]: divisible('set', 'plain', count, text),
  [RdbType.SetIntset]: whole('set', 'intset'),
  [RdbType.SetListpack]: whole('set', 'listpack'),
  [RdbType.SortedSetTextScores]: divisible('zset', 'plain', count, text, textScore),
  [RdbType.SortedSet]: divisible('zset', 'plain', count, text, score),
  [RdbType.SortedSetZiplist]: whole('zset', 'ziplist'),
  [RdbType.SortedSetListpack]: whole('zset', 'listpack'),
  [RdbType.Hash]: divisible('hash', 'plain', count, text, text),
  [RdbType.HashZipmap]: whole('hash', 'zipmap'),
  [RdbType.HashZiplist]: whole('hash', 'ziplist'),
  [RdbType.HashListpack]: whole('hash', 'listpack'),
  [RdbType.DraftHashDeadlines]: HASH_DEADLINES,
  [RdbType.HashDeadlines]: HASH_DEADLINES,
  [RdbType.DraftHashListpackEx]: whole('hash', 'listpack', listpackEx),
  [RdbType.HashListpackEx]: whole('hash', 'listpack', listpackEx),
  [RdbType.HashOwnTemplateListpack]: whole('hash', 'listpack', ownTemplate),
  [RdbType.HashOwnTemplate]: whole('hash', 'plain', ownTemplate),
  [RdbType.HashTemplateListpack]: whole('hash', 'listpack', packedTemplate),
  [RdbType.HashTemplate]: whole('hash', 'plain', namedTemplate),
  [RdbType.Stream]: STREAM,
  [RdbType.StreamWithCounters]: STREAM,
  [RdbType.StreamWithActiveTimes]: STREAM,
  [RdbType.StreamWithIdempotency]: STREAM,
  [RdbType.StreamWithReleases]: STREAM,
  [RdbType.Array]: divisible('array', 'plain', readArrayHead, readArrayElement),
  [RdbType.DraftModule]: whole('module', 'plain', one, draftModuleValue),
  [RdbType.Module]: whole('module', 'plain', one, moduleValue),
};

export function layoutOf(type: RdbType, version: number): Layout {
  const isShared = version !== VALKEY_VERSION || type < RdbType.DraftHashDeadlines;
  const layout = isShared ? LAYOUTS[type] : type === RdbType.DraftHashDeadlines && VALKEY_HASH_DEADLINES;
  return layout || corrupt(`unknown value type ${type}`);
}
