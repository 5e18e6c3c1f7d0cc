import { type Int64, parseDouble, parseInt64, type Slice } from '@russet/bytes/internals';
import { type Call, type ExtensionCommand, ReplyError } from '@russet/keyspace';
import type { DuplicatePolicy } from '../series';
import { type Args, errorText, indexOf, parseValue, refuse, refuseArity, timeAt } from './arguments';
import { CallLinks, createWithCompactions, hasOtherType, writeIfPresent } from './keys';
import { readOptions, readPolicy } from './options';
import { DUPLICATE_POLICY } from './settings';
import type { StoredSeries } from './stored-series';
import { SERIES } from './type';

export const OPTIONS_SYNTAX =
  '[RETENTION retention] [ENCODING COMPRESSED | UNCOMPRESSED] [CHUNK_SIZE size] [DUPLICATE_POLICY policy] [IGNORE maxTimeDiff maxValueDiff]';
export const LABELS_SYNTAX = '[LABELS [label value ...]]';

const NOT_A_SERIES = 'the key is not a TSDB key';
const FAULTS = {
  'too old': 'Timestamp is older than retention',
  duplicate:
    'Error at upsert, update is not supported when DUPLICATE_POLICY is set to BLOCK mode, or either current or new value is NaN and DUPLICATE_POLICY is MAX/MIN/SUM',
};

/** Text is the cause of a refusal. */
function sampleTime(call: Call, text: Slice): Int64 | string {
  const time = text.is('*') ? call.now : parseInt64(text);
  if (time === undefined) return 'invalid timestamp';
  return time < 0 ? 'invalid timestamp, must be a nonnegative integer' : time;
}

/** Gives the timestamp for the reply, or the cause of a refusal. */
function addSample(
  call: Call,
  series: StoredSeries,
  time: Int64,
  value: number,
  override?: DuplicatePolicy,
): Int64 | string {
  const policy = series.policy ?? call.setting<DuplicatePolicy>(DUPLICATE_POLICY);
  const outcome = series.add(time, value, override ?? policy, new CallLinks(call));
  if (outcome !== 'added' && outcome !== 'ignored') return FAULTS[outcome];
  if (series.policy === undefined) {
    series.policy = policy;
    call.propagateAll(['TS.ALTER', series.keyBytes, 'DUPLICATE_POLICY', policy]);
  }
  return outcome === 'added' ? time : series.lastTime;
}

export const add: ExtensionCommand = {
  name: 'ts.add',
  arity: -4,
  flags: 'write denyoom',
  categories: 'write timeseries',
  keys: [{ first: 1, flags: 'RW insert' }],
  syntax: `key timestamp value ${OPTIONS_SYNTAX} [ON_DUPLICATE policy] ${LABELS_SYNTAX}`,
  reply: 'int',
  summary: 'Adds a sample to a time series, which it creates if need be.',
  event: false,
  run(call, args) {
    const key = args[1];
    const value = parseValue(args[3]) ?? refuse('invalid value');
    const time = sampleTime(call, args[2]);
    if (typeof time === 'string') refuse(time);
    const present = writeIfPresent(call, key, errorText(NOT_A_SERIES));
    const overrideAt = present === undefined ? -1 : indexOf(args, 'on_duplicate', 4);
    const override = overrideAt < 0 ? undefined : readPolicy(args, overrideAt + 1);
    const isVerbatim = present?.policy !== undefined && !args[2].is('*');
    const series = present ?? createWithCompactions(call, key, readOptions(args, 4));
    const result = addSample(call, series, time, value, override);
    call.notify(key, 'ts.add');
    if (typeof result === 'string') {
      call.unchanged(key);
      return call.reply.error(errorText(result));
    }
    if (!isVerbatim && call.isPropagating)
      call.propagateAll(['TS.ADD', key, time, args[3], ...(override ? ['ON_DUPLICATE', override] : [])]);
    call.reply.integer(result);
  },
};

export const madd: ExtensionCommand = {
  name: 'ts.madd',
  arity: -4,
  flags: 'write denyoom',
  categories: 'write timeseries',
  keys: [{ first: 1, last: -1, step: 3, flags: 'RW insert' }],
  syntax: 'key timestamp value [key timestamp value ...]',
  reply: '(int | error)[]',
  summary: 'Adds samples to time series that exist.',
  event: false,
  run(call, args) {
    if (args.length % 3 !== 1) refuseArity(args);
    const { reply } = call;
    const added: (Slice | Int64)[] = [args[0]];
    let series: StoredSeries | undefined;
    const reached: Slice[] = [];
    reply.array((args.length - 1) / 3);
    for (let i = 1; i < args.length; i += 3) {
      const key = args[i];
      if (i === 1 || !key.equals(args[i - 3]))
        series = hasOtherType(call, key) ? undefined : call.write(key, SERIES);
      const value = parseValue(args[i + 2]);
      const time = value === undefined ? 'invalid value' : sampleTime(call, args[i + 1]);
      let result = time;
      if (typeof time !== 'string')
        result = series ? addSample(call, series, time, value as number) : NOT_A_SERIES;
      if (series) reached.push(key);
      if (typeof result === 'string') {
        reply.error(errorText(result));
      } else {
        reply.integer(result);
        added.push(key, args[i + 1].is('*') ? call.now : args[i + 1], args[i + 2]);
      }
    }
    for (const key of reached) call.notify(key, 'ts.add');
    // A refused sample could be taken by a replica whose clock or settings differ.
    if (added.length > 1) call.propagateAll(added);
    else for (const key of reached) call.unchanged(key);
  },
};

function stepCommand(name: string, sign: 1 | -1, summary: string): ExtensionCommand {
  return {
    name,
    arity: -3,
    flags: 'write denyoom',
    categories: 'write timeseries',
    keys: [{ first: 1, flags: 'RW' }],
    syntax: `key amount [TIMESTAMP timestamp] ${OPTIONS_SYNTAX} ${LABELS_SYNTAX}`,
    reply: 'int',
    summary,
    event: false,
    run(call, args) {
      const key = args[1];
      const present = writeIfPresent(call, key);
      const options = present === undefined ? readOptions(args, 3) : undefined;
      const amount = parseDouble(args[2]) ?? refuse('invalid increase/decrease value');
      const time = stepTime(call, args);
      const last = present?.last ?? { time: 0, value: 0 };
      if (time < last.time)
        throw new ReplyError(
          'TSDB: timestamp must be equal to or higher than the maximum existing timestamp',
        );
      if (Number.isNaN(last.value)) refuse('cannot increment/decrement NaN value');
      const series = options ? createWithCompactions(call, key, options) : (present as StoredSeries);
      const result = addSample(call, series, time, last.value + sign * amount, 'last');
      call.notify(key, name);
      if (call.isPropagating) call.propagateAll([args[0], key, args[2], 'TIMESTAMP', time]);
      call.reply.integer(result as Int64);
    },
  };
}

function stepTime(call: Call, args: Args): Int64 {
  const at = indexOf(args, 'timestamp', 3);
  return at < 0 || args[at + 1]?.is('*') ? call.now : (timeAt(args, at + 1) ?? refuse('invalid timestamp'));
}

export const incrby = stepCommand(
  'ts.incrby',
  1,
  "Adds a sample that is the last one's value plus an amount.",
);
export const decrby = stepCommand(
  'ts.decrby',
  -1,
  "Adds a sample that is the last one's value less an amount.",
);
