import { writeDecimal, writeDigits } from '@russet/bytes/internals';
import type { Call } from '@russet/keyspace';
import type { Cursor, Sample } from '../chunks/chunk';
import { type Labels, labelValue } from '../label-index';
import { Buckets, TooManyBucketsError } from '../query/buckets';
import type { Query } from '../query/query';
import { refuse } from './arguments';
import type { ShownLabels } from './query-arguments';

type Reply = Call['reply'];

const MILLION = 1_000_000;
/** A marker, a sign, nine digits, a point, six digits and a line end. */
const MAX_SHORT_VALUE = 20;

/** In RESP2 it is a simple string with the fewest digits that will do, and an exponent below 1 and from 10^17. */
export function replyValue(reply: Reply, value: number): void {
  const size = Math.abs(value);
  const millionths = Math.round(size * MILLION);
  if (reply.protocol === 3) reply.double(value);
  else if (size >= 1 && size < 1e9 && millionths / MILLION === size)
    replyShortValue(reply, value < 0, millionths);
  else if (size >= 1 && size < 1e17) reply.status(String(value));
  else if (size === 0) reply.status(Object.is(value, -0) ? '-0' : '0');
  else reply.status(value.toExponential().replace(/e\+?/, 'E'));
}

/** Most measurements have a few decimals, and need no string. */
function replyShortValue(reply: Reply, isNegative: boolean, millionths: number): void {
  if (!reply.reserve(MAX_SHORT_VALUE)) return;
  const { bytes } = reply;
  const whole = Math.floor(millionths / MILLION);
  const fraction = (millionths - whole * MILLION) | 0;
  let at = reply.length;
  bytes[at++] = 43;
  at = writeDecimal(bytes, at, isNegative ? -whole : whole);
  if (fraction > 0) {
    bytes[at] = 46;
    at = writeDigits(bytes, at + 1, fraction, 6);
    while (bytes[at - 1] === 48) at--;
  }
  bytes[at] = 13;
  bytes[at + 1] = 10;
  reply.length = at + 2;
}

export function replySample(reply: Reply, sample: Sample | undefined): void {
  reply.array(sample === undefined ? 0 : 2);
  if (sample === undefined) return;
  reply.integer(sample.time);
  replyValue(reply, sample.value);
}

export function replyRows(reply: Reply, rows: Cursor, { count, aggregation }: Query): void {
  const mark = reply.defer();
  const aggregators = aggregation?.aggregators ?? [];
  let written = 0;
  for (; written < count && !reply.overflowed && rows.next(); written++) {
    if (aggregators.length > 1 && rows instanceof Buckets) {
      reply.array(1 + aggregators.length);
      reply.integer(rows.time);
      for (const aggregator of aggregators) replyValue(reply, rows.result(aggregator));
    } else {
      replySample(reply, rows);
    }
  }
  reply.endArray(mark, written);
}

export function replyLabels(reply: Reply, labels: Labels, shown: ShownLabels): void {
  const count = shown === true ? labels.length / 2 : shown.length;
  replyTable(reply, count);
  for (let i = 0; i < count; i++) {
    const name = shown === true ? labels[i * 2] : shown[i];
    const value = shown === true ? labels[i * 2 + 1] : labelValue(labels, name);
    replyRowName(reply, name, 1);
    if (value === undefined) reply.null();
    else reply.text(value);
  }
}

/** A map in RESP3, and in RESP2 an array of rows that each start with their name. */
export function replyTable(reply: Reply, rows: number): void {
  if (reply.protocol === 3) reply.map(rows);
  else reply.array(rows);
}

/** Begins a row with `fields` more. In RESP3 they are an array, unless there is just the one. */
export function replyRowName(reply: Reply, name: string, fields: number): void {
  if (reply.protocol === 2) reply.array(1 + fields);
  reply.text(name);
  if (reply.protocol === 3 && fields > 1) reply.array(fields);
}

export function refusingVastReplies(run: () => void): void {
  try {
    run();
  } catch (error) {
    if (error instanceof TooManyBucketsError)
      refuse(`${error.message}: use COUNT, a shorter range or longer buckets`);
    throw error;
  }
}
