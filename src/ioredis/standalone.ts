import type { Slice } from '@russet/bytes';
import { type CommandSpec, type Feature, failure } from '@russet/keyspace/host';

const isNoOne = (args: Slice[]) => args[1].is('no') && args[2].is('one');

/** Refuses what would connect to another server. */
export function keptInProcess(command: CommandSpec): CommandSpec {
  const { name } = command;
  if (!['migrate', 'replicaof', 'slaveof'].includes(name)) return command;
  return {
    ...command,
    run(client, args) {
      if (name === 'migrate' || !isNoOne(args))
        throw failure(
          `${name.toUpperCase()} would connect to another server, which russet/ioredis never does`,
        );
      command.run?.(client, args);
    },
  };
}

const failover: CommandSpec = {
  name: 'failover',
  since: '6.2.0',
  arity: -1,
  reply: 'ok',
  flags: 'admin noscript stale',
  summary: 'Refused, as by any Redis without replicas.',
  run(_client, args) {
    const isAbort = args.length === 2 && args[1].is('abort');
    throw failure(isAbort ? 'No failover in progress.' : 'FAILOVER requires connected replicas.');
  },
};

/** An engine of russet/ioredis is always alone. */
export const standalone: Feature = {
  group: 'server',
  commands: [failover],
};
