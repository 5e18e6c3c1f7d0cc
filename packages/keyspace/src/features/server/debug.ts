import { parseDouble } from '@russet/bytes';
import { badSubcommand, switchArgument } from '../../arguments';
import type { DebugSpec, Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { ADMIN_FLAGS } from '../../catalog/common';
import { replyHelp } from '../../catalog/help';
import { enableDebugCommand } from '../../config/engine-settings';
import { userText } from '../../config/user-data';
import { CommandError, failure } from '../../errors';
import { stopwatch } from '../../time/stopwatch';
import { isPermitted } from './config';
import { dataDebugging } from './debug-data';
import { digestDebugging } from './debug-digest';
import { debugProtocol } from './debug-protocol';

const NOT_ENABLED = failure(
  'DEBUG command not allowed. If the enable-debug-command option is set to "local", you can run it from a local ' +
    'connection, otherwise you need to set this option in the configuration file, and then restart the server.',
);

const debug: CommandSpec = {
  name: 'debug',
  since: '1.0.0',
  arity: -2,
  flags: ADMIN_FLAGS,
  syntax: 'subcommand [arg [arg ...]]',
  reply: 'any',
  summary: 'Tools for tests. Off unless enable-debug-command allows it.',
  run(client, args) {
    if (!isPermitted(client, enableDebugCommand)) throw NOT_ENABLED;
    const all = client.core.catalog.features.flatMap((feature) => feature.debug ?? []);
    if (args[1].is('help') && args.length === 2) return replyHelp(client.reply, 'debug', all);
    const fits = ({ name, arity }: DebugSpec) =>
      args[1].is(name) && (arity < 0 ? args.length >= -arity : args.length === arity);
    const subcommand = all.find(fits);
    if (subcommand === undefined) throw badSubcommand(args);
    client.propagateNothing();
    subcommand.run(client, args);
  },
};

const subcommands: DebugSpec[] = [
  {
    name: 'sleep',
    arity: 3,
    syntax: 'seconds',
    summary: 'Stalls the whole engine.',
    run({ reply }, args) {
      const until = stopwatch() + (parseDouble(args[2]) ?? 0) * 1000;
      // A browser's main thread has no way to wait but this.
      while (stopwatch() < until);
      reply.ok();
    },
  },
  {
    name: 'set-active-expire',
    arity: 3,
    syntax: '<0 | 1>',
    summary: 'With 0, keys expire only when they are used.',
    run({ core, reply }, args) {
      core.expiry.isEnabled = switchArgument(args[2]);
      reply.ok();
    },
  },
  {
    name: 'pause-cron',
    arity: 3,
    syntax: '<0 | 1>',
    summary: 'With 1, all background work waits.',
    run({ core, reply }, args) {
      core.background.isPaused = switchArgument(args[2]);
      reply.ok();
    },
  },
  {
    name: 'log',
    arity: 3,
    syntax: 'message',
    summary: 'Writes to the log.',
    run({ core, reply }, args) {
      core.log('warning', `DEBUG LOG: ${userText(core, `${args[2]}`)}`);
      reply.ok();
    },
  },
  {
    name: 'error',
    arity: 3,
    syntax: 'message',
    summary: 'Replies with this error.',
    run(_, args) {
      throw new CommandError(args[2].latin1());
    },
  },
  {
    name: 'check',
    arity: 2,
    summary: 'Checks the invariants of the heap and of every structure in it.',
    run({ core, reply }) {
      core.check();
      reply.ok();
    },
  },
];

export const debugging: Feature = {
  group: 'server',
  commands: [debug],
  debug: [...subcommands, debugProtocol, ...dataDebugging, ...digestDebugging],
};
