import type { Slice } from '@russet/bytes';
import { quoted } from '../../arguments';
import type { Feature, InfoFields } from '../../catalog/catalog';
import { type Command, type CommandSpec, words } from '../../catalog/command';
import { ADMIN_FLAGS } from '../../catalog/common';
import { SettingError, type SettingType, setting, YES_OR_NO } from '../../config/setting';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { replyTree, type Tree } from '../../tree-reply';

const MAX_SAMPLES = 160;
const GRAPH_WIDTH = 60;

interface Series {
  /** The worst of each second, oldest first. */
  samples: [seconds: number, milliseconds: number][];
  max: number;
}

/** Latency spikes by cause. */
export class LatencyEvents {
  /** In milliseconds; 0 records nothing. */
  threshold = 0;
  readonly series = new Map<string, Series>();

  constructor(private readonly core: Core) {}

  record(event: string, duration: number): void {
    if (this.threshold === 0 || duration < this.threshold) return;
    const milliseconds = Math.floor(duration);
    const seconds = Math.floor(this.core.now / 1000);
    const { samples, max } = this.series.get(event) ?? { samples: [], max: 0 };
    const last = samples.at(-1);
    if (last?.[0] === seconds) last[1] = Math.max(last[1], milliseconds);
    else samples.push([seconds, milliseconds]);
    this.series.set(event, { samples: samples.slice(-MAX_SAMPLES), max: Math.max(max, milliseconds) });
  }
}

const latencyTracking = setting({
  name: 'latency-tracking',
  type: YES_OR_NO,
  default: true,
  summary: "Keeps a histogram of each command's times.",
  apply: keepHistograms,
});

function keepHistograms(core: Core, isOn: boolean): void {
  core.demands.set(keepHistograms, { keepsHistograms: isOn });
}

const PERCENTILES: SettingType<number[]> = {
  parse(text) {
    const values = words(text).map(Number);
    if (values.some(Number.isNaN))
      throw new SettingError('Invalid latency-tracking-info-percentiles parameters');
    if (values.some((value) => value < 0 || value > 100)) {
      throw new SettingError('latency-tracking-info-percentiles parameters should sit between [0.0,100.0]');
    }
    return values;
  },
  format: (values) => values.join(' '),
};

const infoPercentiles = setting({
  name: 'latency-tracking-info-percentiles',
  type: PERCENTILES,
  default: [50, 99, 99.9],
  multiword: true,
  summary: 'The percentiles that INFO latencystats shows.',
});

function latencystats({ catalog, config, stats }: Core): InfoFields {
  const fields: InfoFields = {};
  for (const { id, shownName } of config.get(infoPercentiles).length > 0 ? catalog.all : []) {
    const times = stats.commands[id]?.times;
    if (!times?.count) continue;
    const values = config.get(infoPercentiles).map((rank) => `p${rank}=${times.percentile(rank).toFixed(3)}`);
    fields[`latency_percentiles_usec_${shownName}`] = values.join(',');
  }
  return fields;
}

function replyHistograms({ core, reply }: Client, [, , ...names]: Slice[]): void {
  const withSubcommands = (command: Command | undefined) =>
    command ? [command, ...command.subcommands] : [];
  const asked = names.flatMap((name) => withSubcommands(core.catalog.named(quoted(name))));
  const histograms = new Map<string, Tree>();
  for (const { id, shownName } of names.length === 0 ? core.catalog.all : asked) {
    const times = core.stats.commands[id]?.times;
    if (times?.count)
      histograms.set(shownName, { calls: times.count, histogram_usec: times.cumulativeCounts() });
  }
  replyTree(reply, histograms);
}

function graph(event: string, { samples, max }: Series, now: number): string {
  const high = Math.max(...samples.map(([, milliseconds]) => milliseconds));
  const low = Math.min(...samples.map(([, milliseconds]) => milliseconds));
  const bars = samples.map(([seconds, milliseconds]) => {
    const age = `${Math.floor(now / 1000) - seconds}s ago`.padStart(10);
    return `${age} ${'#'.repeat(Math.ceil((milliseconds / high) * GRAPH_WIDTH))} ${milliseconds} ms\n`;
  });
  return `${event} - high ${high} ms, low ${low} ms (all time high ${max} ms)\n${bars.join('')}`;
}

function diagnosis({ threshold, series }: LatencyEvents): string {
  if (threshold === 0) return 'Latency monitoring is off. Set latency-monitor-threshold to turn it on.\n';
  if (series.size === 0) return `Nothing has taken ${threshold} ms or more.\n`;
  const lines = [...series].map(([event, { samples, max }]) => {
    const mean = samples.reduce((sum, [, milliseconds]) => sum + milliseconds, 0) / samples.length;
    return `${event}: ${samples.length} spikes, ${Math.round(mean)} ms on average and ${max} ms at worst.\n`;
  });
  return `${lines.join('')}SLOWLOG GET names the slow commands.\n`;
}

const report = {
  flags: ADMIN_FLAGS,
  tips: 'nondeterministic_output request_policy:all_nodes response_policy:special',
};

const subcommands: CommandSpec[] = [
  {
    ...report,
    name: 'latest',
    since: '2.8.13',
    arity: 2,
    reply: '[text, int, int, int][]',
    summary: 'Gives the latest and the worst spike of each event.',
    run({ core, reply }) {
      const { series } = core.use(LatencyEvents);
      replyTree(
        reply,
        [...series].map(([event, { samples, max }]) => [event, ...samples[samples.length - 1], max]),
      );
    },
  },
  {
    ...report,
    name: 'history',
    since: '2.8.13',
    arity: 3,
    syntax: 'event',
    reply: '[int, int][]',
    summary: "Lists an event's spikes.",
    run: ({ core, reply }, args) =>
      replyTree(reply, core.use(LatencyEvents).series.get(args[2].latin1())?.samples ?? []),
  },
  {
    ...report,
    name: 'graph',
    since: '2.8.13',
    arity: 3,
    syntax: 'event',
    reply: 'text',
    summary: "Draws an event's spikes as text.",
    run({ core, reply }, args) {
      const event = quoted(args[2]);
      const series = core.use(LatencyEvents).series.get(event);
      if (series === undefined) throw failure(`No samples available for event '${event}'`);
      reply.verbatim(graph(event, series, core.now));
    },
  },
  {
    ...report,
    name: 'doctor',
    since: '2.8.13',
    arity: 2,
    reply: 'text',
    summary: 'Sums up the spikes in words.',
    run: ({ core, reply }) => reply.verbatim(diagnosis(core.use(LatencyEvents))),
  },
  {
    ...report,
    name: 'histogram',
    since: '7.0.0',
    arity: -2,
    syntax: '[command [command ...]]',
    reply: 'any[]',
    summary: 'Counts the calls of commands that took up to 1, 2, 4... microseconds.',
    run: replyHistograms,
  },
  {
    name: 'reset',
    since: '2.8.13',
    arity: -2,
    flags: ADMIN_FLAGS,
    tips: 'request_policy:all_nodes response_policy:agg_sum',
    syntax: '[event [event ...]]',
    reply: 'int',
    summary: 'Forgets the spikes of some events, or of all.',
    run({ core, reply }, [, , ...names]) {
      const { series } = core.use(LatencyEvents);
      const events = names.length > 0 ? names.map((name) => name.latin1()) : [...series.keys()];
      reply.integer(events.filter((event) => series.delete(event)).length);
    },
  },
];

export const latency: Feature = {
  group: 'server',
  start: (core) => keepHistograms(core, latencyTracking.default),
  commands: [
    {
      name: 'latency',
      since: '2.8.13',
      arity: -2,
      reply: 'subcommand',
      summary: 'Shows where time went.',
      subcommands,
    },
  ],
  settings: [latencyTracking, infoPercentiles],
  info: { latencystats },
};
