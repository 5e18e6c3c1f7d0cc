import type { Call, ExtensionCommand } from '@russet/keyspace';
import { Rule } from '../rule';
import { LABELS_SYNTAX, OPTIONS_SYNTAX } from './adding';
import { indexOf, refuse, refuseArity, timeAt } from './arguments';
import { CallLinks, createSeries, link, writeSeries } from './keys';
import { expiringFinderIn, liveRules, ruleInto } from './links';
import { readOptions } from './options';
import { readBounds, readBuckets } from './query-arguments';
import { SeriesIndex, type StoredSeries } from './stored-series';
import { SERIES } from './type';

export const create: ExtensionCommand = {
  name: 'ts.create',
  arity: -2,
  flags: 'write denyoom',
  categories: 'write fast timeseries',
  keys: [{ first: 1, flags: 'RW insert' }],
  syntax: `key ${OPTIONS_SYNTAX} ${LABELS_SYNTAX}`,
  reply: 'ok',
  summary: 'Creates a time series.',
  run(call, args) {
    const options = readOptions(args, 2);
    if (call.typeOf(args[1]) !== undefined) refuse('key already exists');
    createSeries(call, args[1], options);
    call.reply.ok();
  },
};

export const alter: ExtensionCommand = {
  name: 'ts.alter',
  arity: -2,
  flags: 'write denyoom',
  categories: 'write timeseries',
  keys: [{ first: 1, flags: 'RW' }],
  syntax: `key [RETENTION retention] [CHUNK_SIZE size] [DUPLICATE_POLICY policy] [IGNORE maxTimeDiff maxValueDiff] ${LABELS_SYNTAX}`,
  reply: 'ok',
  summary: "Changes a time series' options or labels.",
  run(call, args) {
    const { retention, chunkSize, policy, ignore, labels } = readOptions(args, 2);
    const series = writeSeries(call, args[1]);
    series.retention = retention ?? series.retention;
    series.samples.chunkSize = chunkSize ?? series.samples.chunkSize;
    series.policy = policy ?? series.policy;
    if (ignore !== undefined) [series.ignoreTime, series.ignoreValue] = ignore;
    if (labels !== undefined) {
      const index = call.use(SeriesIndex);
      index.delete(series);
      series.labels = labels;
      index.add(series);
    }
    call.reply.ok();
  },
};

export const del: ExtensionCommand = {
  name: 'ts.del',
  arity: 4,
  flags: 'write',
  categories: 'write timeseries',
  keys: [{ first: 1, flags: 'RW' }],
  syntax: 'key fromTimestamp toTimestamp',
  reply: 'int',
  summary: 'Deletes the samples between two timestamps.',
  event: false,
  run(call, args) {
    const { from, to } = readBounds(args, 2);
    const series = writeSeries(call, args[1]);
    if (!series.mayDeleteFrom(from, liveRules(series, expiringFinderIn(call, SERIES))))
      refuse(
        'When a series has compactions, deleting samples or compaction buckets beyond the series retention period is not possible',
      );
    call.reply.integer(series.delete(from, to, new CallLinks(call)));
    call.notify(args[1], 'ts.del');
  },
};

const RULE_KEYS = [
  { first: 1, flags: 'RO' },
  { first: 2, flags: 'RW' },
];

export const createRule: ExtensionCommand = {
  name: 'ts.createrule',
  arity: -5,
  flags: 'write fast',
  categories: 'write timeseries',
  keys: RULE_KEYS,
  syntax: 'sourceKey destKey AGGREGATION aggregator bucketDuration [alignTimestamp]',
  reply: 'ok',
  summary: 'Makes one time series a compaction of another.',
  run(call, args) {
    const at = indexOf(args, 'aggregation', 3);
    if (args.length < 6 || args.length > 7 || at < 0) refuseArity(args);
    const { aggregators, duration } = readBuckets(args, at + 1);
    if (aggregators.length > 1) refuse('CREATERULE requires exactly one aggregation type');
    const align =
      at + 3 < args.length ? (timeAt(args, at + 3) ?? refuse("Couldn't parse alignTimestamp")) : 0;
    if (args[1].equals(args[2])) refuse('the source key and destination key should be different');
    const find = expiringFinderIn(call, SERIES);
    const source = writeSeries(call, args[1]);
    if (ruleInto(source, find)) refuse('the source key already has a source rule');
    const target = writeSeries(call, args[2]);
    if (liveRules(target, find).length > 0) refuse('the destination key already has a dst rule');
    if (ruleInto(target, find)) refuse('the destination key already has a src rule');
    source.source = target.source = undefined;
    source.rules = liveRules(source, find);
    target.rules = [];
    link(source, target, new Rule(target.key, aggregators[0], duration, align));
    finishRuleChange(call, 'ts.createrule', source, target);
  },
};

export const deleteRule: ExtensionCommand = {
  name: 'ts.deleterule',
  arity: 3,
  flags: 'write',
  categories: 'write fast timeseries',
  keys: RULE_KEYS,
  syntax: 'sourceKey destKey',
  reply: 'ok',
  summary: 'Ends a compaction, and keeps its samples.',
  run(call, args) {
    const source = writeSeries(call, args[1]);
    const rules = liveRules(source, expiringFinderIn(call, SERIES));
    const targetKey = args[2].latin1();
    if (!rules.some(({ target }) => target === targetKey)) refuse('compaction rule does not exist');
    const target = writeSeries(call, args[2]);
    source.rules = rules.filter((rule) => rule.target !== targetKey);
    target.source = undefined;
    finishRuleChange(call, 'ts.deleterule', source, target);
  },
};

function finishRuleChange(call: Call, event: string, source: StoredSeries, target: StoredSeries): void {
  call.notify(source.keyBytes, `${event}:src`);
  call.notify(target.keyBytes, `${event}:dest`);
  call.reply.ok();
}
