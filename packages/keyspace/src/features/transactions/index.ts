import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { keysFrom } from '../../catalog/key-specs';
import { CommandError, failure } from '../../errors';
import { Stage } from '../../runtime/admission';
import type { Client } from '../../runtime/client';
import { execute } from '../../runtime/dispatch';
import { ensureRoomForKeys } from '../../runtime/many-keys';
import { Transaction } from '../../runtime/transaction';
import { Watches } from './watches';

const FLAGS = 'noscript loading stale fast allow_busy';
const RULES_CHANGED =
  'NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. ' +
  'This command is no longer allowed for the following reason: ';

const multi: CommandSpec = {
  name: 'multi',
  since: '1.2.0',
  arity: 1,
  reply: 'ok',
  flags: `${FLAGS} not_queued`,
  summary: 'Starts queueing commands for EXEC.',
  run(client) {
    if (client.transaction !== undefined) throw failure('MULTI calls can not be nested');
    client.transaction = new Transaction(client.core);
    client.reply.ok();
  },
};

const discard: CommandSpec = {
  name: 'discard',
  since: '2.0.0',
  arity: 1,
  reply: 'ok',
  flags: `${FLAGS} not_queued`,
  summary: 'Drops the queued commands.',
  run(client) {
    if (client.transaction === undefined) throw failure('DISCARD without MULTI');
    client.endTransaction();
    client.reply.ok();
  },
};

const exec: CommandSpec = {
  name: 'exec',
  since: '1.2.0',
  arity: 1,
  reply: 'any[]?',
  flags: 'noscript loading stale skip_slowlog not_queued',
  summary: 'Runs the queued commands as one step, unless a watched key has changed.',
  flagsFor: ({ transaction }, _, declared) => transaction?.flags(declared) ?? declared,
  run(client) {
    const { transaction, core } = client;
    if (transaction === undefined) throw failure('EXEC without MULTI');
    const isBroken = core.peek(Watches)?.isBroken(client);
    client.endTransaction();
    if (transaction.isDoomed)
      throw new CommandError('EXECABORT Transaction discarded because of previous errors.');
    if (isBroken) client.reply.nullArray();
    else runQueue(client, transaction);
  },
};

function runQueue(client: Client, transaction: Transaction): void {
  const { canBlock } = client;
  const { catalog, admission } = client.core;
  client.canBlock = false;
  client.transaction = transaction;
  client.propagateNothing();
  client.reply.array(transaction.queue.length);
  transaction.queue.drain((commandId, args) => {
    const command = catalog.all[commandId];
    try {
      if (!client.isReplaying && !admission.isOpenTo(client, command.flags))
        admission.checkStage(Stage.Acl, { client, command, args, flags: command.flags });
      execute(client, command, args);
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      client.replyError(error.message.replace(/^NOPERM /, RULES_CHANGED));
    }
  });
  client.transaction = undefined;
  client.canBlock = canBlock;
}

const watch: CommandSpec = {
  name: 'watch',
  since: '2.2.0',
  arity: -2,
  flags: `${FLAGS} not_queued`,
  keys: [keysFrom(1, 'RO')],
  syntax: 'key [key ...]',
  reply: 'ok',
  summary: 'Makes the next EXEC do nothing if one of these keys changes first.',
  run(client, args) {
    if (client.transaction !== undefined) throw failure('WATCH inside MULTI is not allowed');
    ensureRoomForKeys(client.core, args.length);
    const watches = client.core.use(Watches);
    for (let i = 1; i < args.length; i++) watches.add(client, args[i]);
    client.reply.ok();
  },
};

const unwatch: CommandSpec = {
  name: 'unwatch',
  since: '2.2.0',
  arity: 1,
  reply: 'ok',
  flags: FLAGS,
  summary: 'Forgets the watched keys.',
  run(client) {
    client.core.peek(Watches)?.forget(client);
    client.reply.ok();
  },
};

export const transactions: Feature = {
  group: 'transactions',
  commands: [multi, discard, exec, watch, unwatch],
};
