// The commands that find series by their labels, in every shard of a cluster.

import { type Call, type ExtensionCommand, ReplyError } from '@russet/keyspace';
import { labelValue, type Matcher } from '../label-index';
import { type Query, reducedRows, rowsOf } from '../query/query';
import type { Readable } from '../query/selection';
import { AGGREGATORS, isReducer, type Reducer } from '../query/tally';
import { type Args, indexOf, refuse, refuseArity } from './arguments';
import { type Finder, finderIn, latestOf } from './links';
import { readMatchers, readQuery, readShownLabels, type ShownLabels } from './query-arguments';
import { BUCKETS_SYNTAX, FILTERS_SYNTAX, withLatest } from './reading';
import {
  refusingVastReplies,
  replyLabels,
  replyRowName,
  replyRows,
  replySample,
  replyTable,
} from './replies';
import { named } from './settings';
import { SeriesIndex, type StoredSeries } from './stored-series';
import { SERIES } from './type';

const LABELS_SYNTAX = '[WITHLABELS | SELECTED_LABELS label [label ...]]';
const LABELS_REPLY = '[text, text?][]';

interface Match {
  series: StoredSeries;
  /** In the database of the series. */
  find: Finder;
}

interface Grouping {
  label: string;
  reducer: Reducer;
}

/** In order of key. The caller must be allowed to read them all. */
function search(call: Call, matchers: Matcher[]): Match[] {
  const matches: Match[] = [];
  for (const shard of call.shards) {
    const find = finderIn(shard, SERIES);
    for (const series of shard.use(SeriesIndex).find(matchers)) {
      const key = series.keyBytes;
      if (shard.find(key, SERIES) !== series) continue;
      if (!call.mayRead(key))
        throw new ReplyError(
          "NOPERM TSDB: current user doesn't have read permission to one or more keys that match the specified filter",
        );
      matches.push({ series, find });
    }
  }
  return matches.sort((a, b) => (a.series.key < b.series.key ? -1 : 1));
}

export const queryIndex: ExtensionCommand = {
  name: 'ts.queryindex',
  arity: -2,
  flags: 'readonly',
  categories: 'read timeseries',
  syntax: 'filter [filter ...]',
  reply: 'text[]',
  summary: 'Lists the keys of the time series whose labels match, in all databases.',
  run(call, args) {
    const matchers = readMatchers(args.slice(1));
    const keys = new Set<string>();
    for (const shard of call.shards)
      for (const series of shard.use(SeriesIndex).find(matchers))
        if (shard.locate(series.keyBytes, series) !== undefined) keys.add(series.key);
    call.reply.set(keys.size);
    for (const key of [...keys].sort()) call.reply.text(key);
  },
};

export const mget: ExtensionCommand = {
  name: 'ts.mget',
  arity: -3,
  flags: 'readonly',
  categories: 'read timeseries',
  syntax: `[LATEST] ${LABELS_SYNTAX} FILTER filter [filter ...]`,
  reply: `[text, ${LABELS_REPLY}, (int | status)[]][]`,
  summary: 'Reads the last sample of each time series whose labels match.',
  run(call, args) {
    const { reply } = call;
    const filterAt = indexOf(args, 'filter', 1);
    if (filterAt < 0) refuseArity(args);
    const wantsLatest = indexOf(args, 'latest', 1) >= 0;
    const shown = readShownLabels(args, 1);
    const matches = search(call, readMatchers(args.slice(filterAt + 1)));
    replyTable(reply, matches.length);
    for (const { series, find } of matches) {
      replyRowName(reply, series.key, 2);
      replyLabels(reply, series.labels, shown);
      replySample(reply, (wantsLatest && latestOf(series, find)) || series.last);
    }
  },
};

function rangesCommand(name: string, isReversed: boolean, summary: string): ExtensionCommand {
  return {
    name,
    arity: -4,
    flags: 'readonly',
    categories: 'read timeseries',
    syntax: `fromTimestamp toTimestamp ${FILTERS_SYNTAX} ${LABELS_SYNTAX} ${BUCKETS_SYNTAX} FILTER filter [filter ...] [GROUPBY label REDUCE reducer]`,
    reply: `[text, ${LABELS_REPLY}, [int, ...status[]][]][]`,
    summary,
    run(call, args) {
      const query = readQuery(args, 1, isReversed);
      const filterAt = indexOf(args, 'filter', 3);
      if (filterAt < 0) refuse('missing FILTER argument');
      const shown = readShownLabels(args, 3);
      const groupAt = indexOf(args, 'groupby', 3);
      if (groupAt >= 0 && groupAt < filterAt) refuse('GROUPBY should always come after filter');
      const filters = args.slice(filterAt + 1, groupAt < 0 ? undefined : groupAt);
      if (filters.length === 0) refuse('missing labels for filter argument');
      const matchers = readMatchers(filters);
      const grouping = groupAt < 0 ? undefined : readGrouping(args, groupAt, query);
      const wantsLatest = indexOf(args.slice(0, filterAt), 'latest', 3) >= 0;
      const ranges = new Ranges(call.reply, query, shown, wantsLatest);
      const matches = search(call, matchers);
      refusingVastReplies(() =>
        grouping ? ranges.replyGroups(matches, grouping, call.heap) : ranges.replyEach(matches),
      );
    },
  };
}

export const mrange = rangesCommand(
  'ts.mrange',
  false,
  'Reads a range of each time series whose labels match, or of groups of them.',
);
export const mrevrange = rangesCommand(
  'ts.mrevrange',
  true,
  'Reads a range of each time series whose labels match, or of groups of them, newest first.',
);

function readGrouping(args: Args, at: number, { aggregation }: Query): Grouping {
  if (args.length !== at + 4 || !args[at + 2].is('reduce')) refuseArity(args);
  const reducer = named(AGGREGATORS, args[at + 3].latin1());
  if (reducer === undefined || !isReducer(reducer)) refuse('Invalid reducer type');
  if (aggregation && aggregation.aggregators.length > 1)
    refuse('GROUPBY is not allowed when multiple aggregators are specified');
  return { label: args[at + 1].latin1(), reducer };
}

/** The reply to one query over several series. */
class Ranges {
  constructor(
    private readonly reply: Call['reply'],
    private readonly query: Query,
    private readonly shown: ShownLabels,
    private readonly wantsLatest: boolean,
  ) {}

  replyEach(matches: Match[]): void {
    const { reply, query } = this;
    replyTable(reply, matches.length);
    for (const match of matches) {
      this.replyHead(match.series.key, match.series.labels, {
        aggregators: query.aggregation?.aggregators ?? [],
      });
      replyRows(reply, rowsOf(this.readable(match), query), query);
    }
  }

  replyGroups(matches: Match[], { label, reducer }: Grouping, heap: Call['heap']): void {
    const { reply, query } = this;
    const groups = new Map<string, Match[]>();
    for (const match of matches) {
      const value = labelValue(match.series.labels, label);
      if (value !== undefined && groups.get(value)?.push(match) === undefined) groups.set(value, [match]);
    }
    replyTable(reply, groups.size);
    for (const value of [...groups.keys()].sort()) {
      const group = groups.get(value) as Match[];
      const sources = group.map(({ series }) => series.key);
      const origin = reply.protocol === 2 ? ['__reducer__', reducer, '__source__', sources.join(',')] : [];
      this.replyHead(`${label}=${value}`, [label, value, ...origin], { reducers: [reducer], sources });
      const members = group.map((match) => this.readable(match));
      reducedRows(members, query, reducer, (rows) => replyRows(reply, rows, query), heap);
    }
  }

  /** Only RESP3 has the notes. */
  private replyHead(name: string, labels: readonly string[], notes: Record<string, readonly string[]>): void {
    const { reply } = this;
    const shownNotes = reply.protocol === 3 ? Object.entries(notes) : [];
    replyRowName(reply, name, 2 + shownNotes.length);
    replyLabels(reply, labels, this.shown);
    for (const [title, texts] of shownNotes) {
      reply.map(1);
      reply.text(title);
      reply.texts(texts);
    }
  }

  private readable({ series, find }: Match): Readable {
    return this.wantsLatest ? withLatest(series, find) : series;
  }
}
