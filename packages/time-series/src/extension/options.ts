// The options with which a series is created or altered.

import { type Int64, parseDouble } from '@russet/bytes/internals';
import { ReplyError } from '@russet/keyspace';
import type { Labels } from '../label-index';
import { CHUNK_SIZES, DUPLICATE_POLICIES, type DuplicatePolicy, isChunkSize } from '../series';
import { type Args, indexOf, integerAt, refuse, refuseArity } from './arguments';
import { named } from './settings';

export interface Options {
  labels?: Labels | undefined;
  retention?: Int64 | undefined;
  chunkSize?: number | undefined;
  isCompressed: boolean;
  policy?: DuplicatePolicy | undefined;
  ignore?: [time: Int64, value: number] | undefined;
}

export function readOptions(args: Args, from: number): Options {
  const option = <Value>(word: string, read: (args: Args, at: number) => Value) => {
    const at = indexOf(args, word, from);
    return at < 0 ? undefined : read(args, at + 1);
  };
  return {
    labels: option('labels', readLabels),
    retention: option('retention', readRetention),
    chunkSize: option('chunk_size', readChunkSize),
    isCompressed: option('encoding', readEncoding) ?? indexOf(args, 'uncompressed', from) < 0,
    policy: option('duplicate_policy', readPolicy),
    ignore: option('ignore', readIgnore),
  };
}

export function readPolicy(args: Args, at: number): DuplicatePolicy {
  if (at === args.length) refuse("Couldn't parse DUPLICATE_POLICY");
  return named(DUPLICATE_POLICIES, args[at].latin1()) ?? refuse('Unknown DUPLICATE_POLICY');
}

function readLabels(args: Args, at: number): Labels {
  const labels = args.slice(at, at + ((args.length - at) & ~1)).map((text) => text.latin1());
  if (labels.some((text, i) => text === '' || (i % 2 === 1 && /[(),]/.test(text))))
    refuse("Couldn't parse LABELS");
  return labels;
}

function readRetention(args: Args, at: number): Int64 {
  const retention = integerAt(args, at) ?? refuse("Couldn't parse RETENTION");
  if (retention < 0) throw new ReplyError("TSDB: Couldn't parse RETENTION");
  return retention;
}

function readChunkSize(args: Args, at: number): number {
  const size = integerAt(args, at) ?? refuse("Couldn't parse CHUNK_SIZE");
  return isChunkSize(size) ? size : refuse(`CHUNK_SIZE value must be ${CHUNK_SIZES}`);
}

function readEncoding(args: Args, at: number): boolean {
  if (at === args.length) refuseArity(args);
  return (
    args[at].is('compressed') || (args[at].is('uncompressed') ? false : refuse('unknown ENCODING parameter'))
  );
}

function readIgnore(args: Args, at: number): [Int64, number] {
  const time = integerAt(args, at);
  const value = at + 1 < args.length ? parseDouble(args[at + 1]) : undefined;
  if (time === undefined || value === undefined) refuse("Couldn't parse IGNORE");
  if (time < 0 || value < 0) refuse('IGNORE arguments cannot be negative');
  return [time, Math.abs(value)];
}
