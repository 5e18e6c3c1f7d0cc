import { Slice } from '@russet/bytes';
import { badSubcommand, integerBetween } from '../../arguments';
import type { Feature } from '../../catalog/catalog';
import { type Command, type CommandSpec, Flag } from '../../catalog/command';
import { ON_ALL_NODES } from '../../catalog/common';
import { INT_MAX, integer, setting } from '../../config/setting';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { replyTree, type Tree } from '../../tree-reply';
import { LatencyEvents } from './latency';
import { withoutSecrets } from './redaction';

const slowerThan = setting({
  name: 'slowlog-log-slower-than',
  aliases: ['commandlog-execution-slower-than'],
  type: integer(-1),
  default: 10_000,
  summary: 'Commands that take this many microseconds enter the slow log; -1 is none.',
  apply: watchForSlowCommands,
});

const maxLength = setting({
  name: 'slowlog-max-len',
  aliases: ['commandlog-slow-execution-max-len'],
  type: integer(0),
  default: 128,
  summary: 'Entries kept in the slow log.',
  apply: (core) => core.use(SlowLog).trim(),
});

const maxArguments = setting({
  name: 'slowlog-entry-max-argc',
  type: integer(2, INT_MAX),
  default: 32,
  summary: 'The arguments kept in an entry of the slow log.',
});

const maxArgumentLength = setting({
  name: 'slowlog-entry-max-string-len',
  type: integer(1),
  default: 128,
  summary: 'The bytes that the slow log keeps of each argument.',
});

const latencyMonitorThreshold = setting({
  name: 'latency-monitor-threshold',
  type: integer(0),
  default: 0,
  summary: 'Events that take this many milliseconds are kept for LATENCY; 0 is none.',
  apply(core, milliseconds) {
    core.use(LatencyEvents).threshold = milliseconds;
    watchForSlowCommands(core);
  },
});

function slowLogThreshold({ config }: Core): number {
  return config.get(slowerThan) < 0 ? Number.POSITIVE_INFINITY : config.get(slowerThan);
}

/** The slow log and the latency monitor share the dispatcher's one comparison. */
function watchForSlowCommands(core: Core): void {
  const spike = (core.peek(LatencyEvents)?.threshold ?? 0) * 1000 || Number.POSITIVE_INFINITY;
  core.demands.set(slowerThan, { slowMicroseconds: Math.min(slowLogThreshold(core), spike) });
  core.hooks.commandSlow.listen(onSlowCommand);
}

function onSlowCommand(client: Client, command: Command, args: Slice[]): void {
  const { core, commandMicroseconds } = client;
  core
    .use(LatencyEvents)
    .record(command.is(Flag.Fast) ? 'fast-command' : 'command', commandMicroseconds / 1000);
  if (commandMicroseconds >= slowLogThreshold(core) && !command.is(Flag.SkipSlowlog)) {
    core.use(SlowLog).add(client, withoutSecrets(client, command, args));
  }
}

class SlowLog {
  /** Oldest first. */
  entries: Tree[] = [];
  private nextId = 0;

  constructor(private readonly core: Core) {}

  add(client: Client, args: Slice[]): void {
    const { transport, name } = client.scriptCaller ?? client;
    const seconds = Math.floor(this.core.now / 1000);
    this.entries.push([
      this.nextId++,
      seconds,
      Math.round(client.commandMicroseconds),
      this.abridge(args),
      transport.address,
      name,
    ]);
    this.trim();
  }

  trim(): void {
    this.entries.splice(0, this.entries.length - this.core.config.get(maxLength));
  }

  private abridge(args: Slice[]): string[] {
    const count = this.core.config.get(maxArguments);
    const length = this.core.config.get(maxArgumentLength);
    const kept = args.slice(0, args.length > count ? count - 1 : count).map(({ bytes, start, end }) => {
      const head = new Slice(bytes, start, Math.min(end, start + length)).latin1();
      return end - start > length ? `${head}... (${end - start - length} more bytes)` : head;
    });
    return args.length > count ? [...kept, `... (${args.length - kept.length} more arguments)`] : kept;
  }
}

const flags = 'admin loading stale';

const subcommands: CommandSpec[] = [
  {
    name: 'get',
    since: '2.2.12',
    arity: -2,
    flags,
    tips: 'request_policy:all_nodes nondeterministic_output',
    syntax: '[count]',
    reply: '[int, int, int, text[], text, text, ...int[]][]',
    summary: 'Gives the latest entries: 10, or as many as asked; -1 is all.',
    run({ core, reply }, args) {
      if (args.length > 3) throw badSubcommand(args);
      const tooFew = failure('count should be greater than or equal to -1');
      const count = args.length === 3 ? integerBetween(args[2], -1, Infinity, tooFew) : 10;
      replyTree(
        reply,
        core
          .use(SlowLog)
          .entries.toReversed()
          .slice(0, count < 0 ? undefined : count),
      );
    },
  },
  {
    name: 'len',
    since: '2.2.12',
    arity: 2,
    reply: 'int',
    flags,
    tips: 'request_policy:all_nodes response_policy:agg_sum nondeterministic_output',
    summary: 'Counts the entries.',
    run: ({ core, reply }) => reply.integer(core.use(SlowLog).entries.length),
  },
  {
    name: 'reset',
    since: '2.2.12',
    arity: 2,
    reply: 'ok',
    flags,
    tips: ON_ALL_NODES,
    summary: 'Empties the log.',
    run({ core, reply }) {
      core.use(SlowLog).entries = [];
      reply.ok();
    },
  },
];

export const slowLog: Feature = {
  group: 'server',
  commands: [
    {
      name: 'slowlog',
      since: '2.2.12',
      arity: -2,
      reply: 'subcommand',
      summary: 'Shows the commands that took long.',
      subcommands,
    },
  ],
  settings: [slowerThan, maxLength, maxArguments, maxArgumentLength, latencyMonitorThreshold],
  start: watchForSlowCommands,
};
