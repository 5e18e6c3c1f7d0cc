import type { Slice } from '@russet/bytes';
import { integerArgument, integerBetween, quoted } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { ADMIN_FLAGS, CLIENT_FLAGS } from '../../catalog/common';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { Users } from '../acl/users';
import { describeClient, secondsSince } from '../client-report';

type Filter = (client: Client) => boolean;

function typeFilter(type: Slice): Filter {
  if (type.is('normal')) return ({ kind, subscriptionCount }) => kind === 'normal' && subscriptionCount === 0;
  if (type.is('pubsub')) return ({ subscriptionCount }) => subscriptionCount > 0;
  if (type.is('replica') || type.is('slave')) return ({ kind }) => kind === 'replica';
  if (type.is('master')) return ({ kind }) => kind === 'primary';
  throw failure(`Unknown client type '${quoted(type)}'`);
}

function listed({ core }: Client, [, , option, ...values]: Slice[]): Client[] {
  const all = [...core.clients.values()];
  if (option === undefined) return all;
  if (option.is('type') && values.length === 1) return all.filter(typeFilter(values[0]));
  if (!option.is('id') || values.length === 0) throw SYNTAX_ERROR;
  return values.flatMap((id) => core.clients.get(integerArgument(id, failure('Invalid client ID'))) ?? []);
}

function killFilter(caller: Client, name: Slice, value: Slice): Filter {
  const text = value.latin1();
  if (name.is('type')) return typeFilter(value);
  if (name.is('addr')) return ({ transport }) => transport.address === text;
  if (name.is('laddr')) return ({ transport }) => transport.localAddress === text;
  if (name.is('id')) {
    const id = integerBetween(value, 1, Infinity, failure('client-id should be greater than 0'));
    return (client) => client.id === id;
  }
  if (name.is('maxage')) {
    const age = integerArgument(value, failure('maxage is not an integer or out of range'));
    if (age <= 0) throw failure('maxage should be greater than 0');
    return (client) => secondsSince(client, client.createdAt) >= age;
  }
  if (name.is('user')) {
    if (!caller.core.use(Users).has(text)) throw failure(`No such user '${quoted(value)}'`);
    return ({ username }) => username === text;
  }
  if (!name.is('skipme') || !(value.is('yes') || value.is('no'))) throw SYNTAX_ERROR;
  return () => true;
}

/** An embedded caller has no connection to close. */
function kill({ core }: Client, filters: Filter[]): number {
  const doomed = [...core.clients.values()].filter(
    (client) => client.transport.address !== '' && filters.every((test) => test(client)),
  );
  for (const client of doomed) client.close();
  return doomed.length;
}

export const listSubcommands: CommandSpec[] = [
  {
    name: 'info',
    since: '6.2.0',
    arity: 2,
    reply: 'text',
    flags: CLIENT_FLAGS,
    tips: 'nondeterministic_output',
    summary: 'Describes this connection.',
    run: (client) => client.reply.verbatim(`${describeClient(client)}\n`),
  },
  {
    name: 'list',
    since: '2.4.0',
    arity: -2,
    flags: ADMIN_FLAGS,
    tips: 'nondeterministic_output',
    syntax: '[TYPE <NORMAL | MASTER | REPLICA | PUBSUB>] [ID client-id [client-id ...]]',
    reply: 'text',
    summary: 'Describes the connections.',
    run: (client, args) =>
      client.reply.verbatim(
        listed(client, args)
          .map((each) => `${describeClient(each)}\n`)
          .join(''),
      ),
  },
  {
    name: 'kill',
    since: '2.4.0',
    arity: -3,
    flags: ADMIN_FLAGS,
    syntax:
      '[ID client-id] [TYPE <NORMAL | MASTER | REPLICA | PUBSUB>] [USER username] [ADDR ip:port] [LADDR ip:port] ' +
      '[SKIPME <YES | NO>] [MAXAGE seconds]',
    additions: [{ since: '7.4.0', options: 'MAXAGE' }],
    reply: 'int | ok',
    summary: 'Closes the connections that match every filter, or the one with a given address.',
    run(caller, args) {
      if (args.length === 3) {
        if (kill(caller, [({ transport }) => transport.address === args[2].latin1()]) === 0)
          throw failure('No such client');
        return caller.reply.ok();
      }
      let skipsCaller = true;
      const filters: Filter[] = [(client) => client !== caller || !skipsCaller];
      for (let i = 2; i < args.length; i += 2) {
        if (i + 1 === args.length) throw SYNTAX_ERROR;
        filters.push(killFilter(caller, args[i], args[i + 1]));
        if (args[i].is('skipme')) skipsCaller = args[i + 1].is('yes');
      }
      caller.reply.integer(kill(caller, filters));
    },
  },
];
