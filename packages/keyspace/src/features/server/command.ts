import { globMatches, Slice } from '@russet/bytes';
import { quoted } from '../../arguments';
import type { Feature } from '../../catalog/catalog';
import { type Command, type CommandSpec, Flag, words } from '../../catalog/command';
import { Complexities } from '../../catalog/complexity';
import { commandDocs, commandInfo } from '../../catalog/describe';
import type { KeyUse } from '../../catalog/key-specs';
import { Offer } from '../../catalog/offer';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { Labels, replyTree } from '../../tree-reply';

const flags = 'loading stale';
const tips = 'nondeterministic_output_order';

/** The commands that the arguments name, or all if they name none. */
function named({ core }: Client, args: Slice[]): (Command | undefined)[] {
  const offer = core.use(Offer);
  return args.length <= 2 ? offer.commands : args.slice(2).map((name) => offer.named(quoted(name)));
}

function replyInfo(client: Client, args: Slice[]): void {
  replyTree(
    client.reply,
    named(client, args).map((command) => (command ? commandInfo(command, client.core.use(Offer)) : null)),
  );
}

function listFilter(
  { catalog }: Core,
  [, , keyword, kind, value, extra]: Slice[],
): (command: Command) => boolean {
  if (keyword === undefined) return () => true;
  if (!keyword.is('filterby') || value === undefined || extra !== undefined) throw SYNTAX_ERROR;
  if (kind.is('module')) {
    const feature = catalog.features.find(({ extension }) => extension?.name === value.latin1());
    return (command) => feature?.commands?.includes(command.spec) === true;
  }
  if (kind.is('aclcat')) return (command) => command.categories().some((name) => value.is(name));
  if (kind.is('pattern')) return (command) => globMatches(value, Slice.fromLatin1(command.fullName), true);
  throw SYNTAX_ERROR;
}

function keysOf(client: Client, args: Slice[]): KeyUse[] {
  const offer = client.core.use(Offer);
  const command = offer.resolve(client, args);
  if (command === undefined) throw failure('Invalid command specified');
  if (command.keys.every((spec) => spec.flags.includes('not_key')))
    throw failure('The command has no key arguments');
  if (!offer.acceptsCount(client, command, args.length))
    throw failure('Invalid number of arguments specified for command');
  const uses = command.findKeys(args) ?? [];
  if (uses.length === 0 && !command.is(Flag.NoMandatoryKeys))
    throw failure('Invalid arguments specified for command');
  return uses;
}

const subcommands: CommandSpec[] = [
  {
    name: 'count',
    since: '2.8.13',
    arity: 2,
    reply: 'int',
    summary: 'Counts the commands.',
    run: ({ core, reply }) => reply.integer(core.use(Offer).commands.length),
  },
  {
    name: 'info',
    since: '2.8.13',
    arity: -2,
    tips,
    syntax: '[command-name [command-name ...]]',
    reply: 'any[]',
    summary: 'Gives the arity, flags and keys of commands.',
    run: replyInfo,
  },
  {
    name: 'docs',
    since: '7.0.0',
    arity: -2,
    tips,
    syntax: '[command-name [command-name ...]]',
    reply: 'any[]',
    summary: 'Gives the purpose and the arguments of commands.',
    run(client, args) {
      const known = named(client, args).filter((command) => command !== undefined);
      const { core, reply } = client;
      const docsOf = (command: Command) => commandDocs(command, core.use(Offer), core.use(Complexities));
      replyTree(reply, new Map(known.map((command) => [command.shownName, docsOf(command)])));
    },
  },
  {
    name: 'list',
    since: '7.0.0',
    arity: -2,
    tips,
    syntax: '[FILTERBY <MODULE module-name | ACLCAT category | PATTERN pattern>]',
    reply: 'text[]',
    summary: 'Names the commands and subcommands.',
    run: ({ core, reply }, args) =>
      reply.texts(
        core
          .use(Offer)
          .all.filter(listFilter(core, args))
          .map(({ shownName }) => shownName),
      ),
  },
  {
    name: 'getkeys',
    since: '2.8.13',
    arity: -3,
    syntax: 'command [arg [arg ...]]',
    additions: [{ since: '7.2.0', arityBefore: -4 }],
    reply: 'text[]',
    summary: 'Picks the keys out of a command.',
    run: (client, [, , ...args]) =>
      replyTree(
        client.reply,
        keysOf(client, args).map(({ index }) => args[index]),
      ),
  },
  {
    name: 'getkeysandflags',
    since: '7.0.0',
    arity: -3,
    syntax: 'command [arg [arg ...]]',
    additions: [{ since: '7.2.0', arityBefore: -4 }],
    reply: '[text, status[]][]',
    summary: 'Picks the keys out of a command, with what it does to each.',
    run(client, [, , ...args]) {
      replyTree(
        client.reply,
        keysOf(client, args).map((use) => [args[use.index], new Labels(words(use.flags))]),
      );
    },
  },
];

export const commandTable: Feature = {
  group: 'server',
  commands: [
    {
      name: 'command',
      since: '2.8.13',
      arity: -1,
      reply: 'any[]',
      flags,
      tips,
      categories: 'connection',
      summary: 'Describes the commands.',
      run: replyInfo,
      subcommands: subcommands.map((spec) => ({ ...spec, flags, categories: 'connection' })),
    },
  ],
};
