import type { Slice } from '@russet/bytes';
import { badSubcommand, integerArgument, quoted } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { ADMIN_FLAGS, CLIENT_FLAGS, ON_ALL_NODES } from '../../catalog/common';
import { failure, SYNTAX_ERROR } from '../../errors';

/** CLIENT LIST separates its fields with spaces, so a name may hold only visible ASCII. */
export function nameArgument(text: Slice, what = 'Client names'): string {
  const name = text.latin1();
  if (!/^[!-~]*$/.test(name)) throw failure(`${what} cannot contain spaces, newlines or special characters.`);
  return name;
}

export function onOrOff(text: Slice): boolean {
  if (!text.is('on') && !text.is('off')) throw SYNTAX_ERROR;
  return text.is('on');
}

export const settingSubcommands: CommandSpec[] = [
  {
    name: 'id',
    since: '5.0.0',
    arity: 2,
    reply: 'int',
    flags: CLIENT_FLAGS,
    summary: "Tells the connection's number.",
    run: ({ id, reply }) => reply.integer(id),
  },
  {
    name: 'getname',
    since: '2.6.9',
    arity: 2,
    reply: 'text?',
    flags: CLIENT_FLAGS,
    summary: "Tells the connection's name.",
    run: ({ name, reply }) => (name === '' ? reply.null() : reply.text(name)),
  },
  {
    name: 'setname',
    since: '2.6.9',
    arity: 3,
    flags: CLIENT_FLAGS,
    tips: ON_ALL_NODES,
    syntax: 'connection-name',
    reply: 'ok',
    summary: 'Names the connection.',
    run(client, args) {
      client.name = nameArgument(args[2]);
      client.reply.ok();
    },
  },
  {
    name: 'setinfo',
    since: '7.2.0',
    arity: 4,
    flags: CLIENT_FLAGS,
    tips: ON_ALL_NODES,
    syntax: '<LIB-NAME libname | LIB-VER libver>',
    reply: 'ok',
    summary: 'Says which library the connection uses.',
    run(client, [, , attribute, value]) {
      if (attribute.is('lib-name')) client.libraryName = nameArgument(value, quoted(attribute));
      else if (attribute.is('lib-ver')) client.libraryVersion = nameArgument(value, quoted(attribute));
      else throw failure(`Unrecognized option '${quoted(attribute)}'`);
      client.reply.ok();
    },
  },
  {
    name: 'reply',
    since: '3.2.0',
    arity: 3,
    flags: CLIENT_FLAGS,
    syntax: '<ON | OFF | SKIP>',
    reply: 'ok?',
    summary: 'Turns replies off or on, or skips the next one.',
    run(client, [, , mode]) {
      // Inside EXEC, a missing element would leave the client waiting for the rest of the array.
      if (client.depth > 1 && !mode.is('on'))
        throw failure('CLIENT REPLY OFF and SKIP are not allowed inside a transaction');
      if (mode.is('skip')) client.replyMode = client.replyMode === 'off' ? 'off' : 'skip-next';
      else client.replyMode = onOrOff(mode) ? 'on' : 'off';
      client.reply.ok();
    },
  },
  {
    name: 'no-evict',
    since: '7.0.0',
    arity: 3,
    flags: ADMIN_FLAGS,
    syntax: '<ON | OFF>',
    reply: 'ok',
    summary: 'Marks the connection as one never to drop for its memory.',
    run(client, args) {
      client.isEvictable = !onOrOff(args[2]);
      client.reply.ok();
    },
  },
  {
    name: 'no-touch',
    since: '7.2.0',
    arity: 3,
    flags: CLIENT_FLAGS,
    syntax: '<ON | OFF>',
    reply: 'ok',
    summary: "Keeps the connection's commands from counting as uses of their keys.",
    run(client, args) {
      client.touchesKeys = !onOrOff(args[2]);
      client.reply.ok();
    },
  },
  {
    name: 'unblock',
    since: '5.0.0',
    arity: -3,
    flags: ADMIN_FLAGS,
    syntax: 'client-id [TIMEOUT | ERROR]',
    reply: 'int',
    summary: "Ends another connection's blocking command.",
    run({ core, reply }, args) {
      const [, , id, how] = args;
      if (args.length > 4) throw badSubcommand(args);
      if (how !== undefined && !how.is('timeout') && !how.is('error')) {
        throw failure('CLIENT UNBLOCK reason should be TIMEOUT or ERROR');
      }
      const target = core.clients.get(integerArgument(id));
      if (target?.waiter === undefined) return reply.integer(0);
      if (how?.is('error')) core.blocking.interrupt(target, 'UNBLOCKED client unblocked via CLIENT UNBLOCK');
      else core.blocking.timeOut(target);
      reply.integer(1);
    },
  },
];
