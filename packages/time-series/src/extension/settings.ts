import { type Int64, narrow, parseDouble, parseInt64, Slice } from '@russet/bytes/internals';
import type { ExtensionSetting } from '@russet/keyspace';
import { AGGREGATORS, type Aggregator } from '../query/tally';
import {
  CHUNK_SIZES,
  DEFAULT_CHUNK_SIZE,
  DUPLICATE_POLICIES,
  type DuplicatePolicy,
  isChunkSize,
  MAX_CHUNK_SIZE,
} from '../series';
import { END_OF_TIME, type Grid } from '../time';

export interface PolicyRule extends Grid {
  aggregator: Aggregator;
  retention: Int64;
}

/** Largest first. */
const UNITS = { d: 86_400_000n, h: 3_600_000n, M: 60_000n, s: 1000n, m: 1n };

export const RETENTION: ExtensionSetting<Int64> = {
  name: 'ts-retention-policy',
  default: 0,
  parse: (text) => parseWithin(text, 0, END_OF_TIME),
  summary: 'The retention of a new time series, in milliseconds; 0 keeps every sample.',
};

export const CHUNK_SIZE: ExtensionSetting<number> = {
  name: 'ts-chunk-size-bytes',
  default: DEFAULT_CHUNK_SIZE,
  parse(text) {
    const size = parseWithin(text, 48, MAX_CHUNK_SIZE);
    return isChunkSize(size) ? size : refuse(`TSDB: CHUNK_SIZE value must be ${CHUNK_SIZES}`);
  },
  summary: 'The chunk size of a new time series.',
};

export const DUPLICATE_POLICY: ExtensionSetting<DuplicatePolicy> = {
  name: 'ts-duplicate-policy',
  default: 'block',
  parse: (text) => named(DUPLICATE_POLICIES, text) ?? refuse(`Invalid duplicate policy: ${text}`),
  summary: 'What a new time series does with a second sample for one timestamp.',
};

export const IGNORE_TIME: ExtensionSetting<Int64> = {
  name: 'ts-ignore-max-time-diff',
  default: 0,
  parse: (text) => parseWithin(text, 0, END_OF_TIME),
  summary: 'The first limit of IGNORE for a new time series.',
};

export const IGNORE_VALUE: ExtensionSetting<number> = {
  name: 'ts-ignore-max-val-diff',
  default: 0,
  parse(text) {
    const value = parseDouble(Slice.from(text)) ?? -1;
    return value >= 0 && Number.isFinite(value)
      ? Math.abs(value)
      : refuse(`Invalid value for ts-ignore-max-val-diff: ${text}`);
  },
  format: (value) => (value < 1e21 ? value.toFixed(6) : `${BigInt(value)}.000000`),
  summary: 'The second limit of IGNORE for a new time series.',
};

export const COMPACTION_POLICY: ExtensionSetting<string> = {
  name: 'ts-compaction-policy',
  default: '',
  parse: (text) => policyRules(text).map(formatRule).join(';'),
  summary:
    'The compactions of a series that TS.ADD, TS.INCRBY or TS.DECRBY creates, such as `max:1M:1h;avg:1h:0d`.',
};

export const COMPACTION_ENCODING: ExtensionSetting<string> = {
  name: 'ts-encoding',
  default: 'compressed',
  parse: (text) => named(['compressed', 'uncompressed'], text) ?? refuse(`Invalid encoding: ${text}`),
  summary: 'The encoding of the series that `ts-compaction-policy` creates.',
};

export const SETTINGS: ExtensionSetting<unknown>[] = [
  RETENTION,
  CHUNK_SIZE,
  DUPLICATE_POLICY,
  IGNORE_TIME,
  IGNORE_VALUE,
  COMPACTION_POLICY,
  COMPACTION_ENCODING,
  {
    name: 'ts-num-threads',
    default: 3,
    min: 1,
    max: 16,
    fixed: true,
    summary: 'No effect: a query over a cluster needs no threads.',
  },
  {
    name: 'ts-libmr-protocol',
    default: 'INTERNAL',
    fixed: true,
    summary: 'No effect: a query over a cluster sends no messages.',
  },
];

/** The name that `text` spells, in any letter case. */
export function named<Name extends string>(names: readonly Name[], text: string): Name | undefined {
  const lowered = text.toLowerCase();
  return names.find((name) => name === lowered);
}

/** Rules are `aggregator:bucket:retention[:alignment]`, with `;` between them. */
export function policyRules(policy: string): PolicyRule[] {
  const invalid = () => refuse(`Invalid compaction policy: ${policy}`);
  return policy
    .split(';')
    .filter((rule) => rule !== '')
    .map((rule) => {
      const [name, ...spans] = rule.split(':');
      const [duration, retention, align = 0] = spans.map((span) => parseSpan(span) ?? invalid());
      if (spans.length < 2 || spans.length > 3 || duration === 0) invalid();
      return { aggregator: named(AGGREGATORS, name) ?? invalid(), duration, retention, align };
    });
}

function formatRule({ aggregator, duration, retention, align }: PolicyRule): string {
  return [aggregator, ...[duration, retention, ...(align === 0 ? [] : [align])].map(formatSpan)].join(':');
}

function parseWithin(text: string, min: Int64, max: Int64): Int64 {
  const value = parseInt64(Slice.from(text)) ?? refuse("argument couldn't be parsed into an integer");
  return value >= min && value <= max
    ? value
    : refuse(`argument must be between ${min} and ${max} inclusive`);
}

function parseSpan(text: string): Int64 | undefined {
  const [, digits, unit] = /^(\d{1,19})([dhMsm])$/.exec(text) ?? [];
  const span = digits && BigInt(digits) * UNITS[unit as keyof typeof UNITS];
  return typeof span === 'bigint' && span <= END_OF_TIME ? narrow(span) : undefined;
}

function formatSpan(span: Int64): string {
  const [unit, length] = Object.entries(UNITS).find(([, length]) => BigInt(span) % length === 0n) as [
    string,
    bigint,
  ];
  return `${BigInt(span) / length}${unit}`;
}

function refuse(cause: string): never {
  throw new Error(cause);
}
