import type { Slice } from '@russet/bytes';
import { badSubcommand, integerArgument, quoted } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { ADMIN_FLAGS, CLIENT_FLAGS, ON_ALL_NODES } from '../../catalog/common';
import { failure, wrongArity } from '../../errors';
import { randomHex } from '../../random-hex';
import type { Client } from '../../runtime/client';
import { replyTree } from '../../tree-reply';
import { AclLog } from './log';
import { RuleError } from './selector';
import { explain, Users } from './users';

const NO_FILE = failure(
  'This Redis instance is not configured to use an ACL file. You may want to specify users via the ACL SETUSER command ' +
    'and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order to store users in the ' +
    'Redis configuration.',
);

const afterSubcommand = (_: Client, args: Slice[]) => [...args.keys()].slice(2);

function fileCommand(name: 'load' | 'save', summary: string, tips?: string): CommandSpec {
  return {
    name,
    arity: 2,
    reply: 'ok',
    flags: ADMIN_FLAGS,
    tips,
    summary,
    run({ core, reply }) {
      const { file } = core.use(Users);
      if (file === undefined) throw NO_FILE;
      file[name]();
      reply.ok();
    },
  };
}

const userCommands: CommandSpec[] = [
  {
    name: 'setuser',
    arity: -3,
    flags: ADMIN_FLAGS,
    tips: ON_ALL_NODES,
    syntax: 'username [rule [rule ...]]',
    reply: 'ok',
    summary: 'Creates or changes a user.',
    secretArguments: afterSubcommand,
    run({ core, reply }, [, , name, ...rules]) {
      try {
        core.use(Users).update(
          name.latin1(),
          rules.map((rule) => rule.latin1()),
        );
      } catch (error) {
        if (!(error instanceof RuleError)) throw error;
        throw failure(
          error.cause === undefined
            ? error.message
            : `Error in ACL SETUSER modifier '${error.cause}': ${error.message}`,
        );
      }
      reply.ok();
    },
  },
  {
    name: 'deluser',
    arity: -3,
    flags: ADMIN_FLAGS,
    tips: ON_ALL_NODES,
    syntax: 'username [username ...]',
    reply: 'int',
    summary: 'Deletes users and closes their connections.',
    secretArguments: afterSubcommand,
    run({ core, reply }, args) {
      const names = args.slice(2).map((name) => name.latin1());
      if (names.includes('default')) throw failure("The 'default' user cannot be removed");
      reply.integer(names.filter((name) => core.use(Users).delete(name)).length);
    },
  },
  {
    name: 'getuser',
    arity: 3,
    flags: ADMIN_FLAGS,
    syntax: 'username',
    reply: 'any[]?',
    summary: 'Describes a user.',
    secretArguments: afterSubcommand,
    run({ core, reply }, args) {
      const user = core.use(Users).get(args[2].latin1());
      if (user === undefined) return reply.null();
      const [root, ...selectors] = user.selectors.map((selector) => selector.describe());
      replyTree(reply, { flags: new Set(user.flags), passwords: user.passwords, ...root, selectors });
    },
  },
  {
    name: 'list',
    arity: 2,
    reply: 'text[]',
    flags: ADMIN_FLAGS,
    summary: 'Lists the users as lines of an ACL file.',
    run: ({ core, reply }) => reply.texts(core.use(Users).all().map(String)),
  },
  {
    name: 'users',
    arity: 2,
    reply: 'text[]',
    flags: ADMIN_FLAGS,
    summary: 'Names the users.',
    run: ({ core, reply }) =>
      reply.texts(
        core
          .use(Users)
          .all()
          .map(({ name }) => name),
      ),
  },
  fileCommand('load', 'Replaces the users with those in the ACL file.'),
  fileCommand('save', 'Writes the users to the ACL file.', ON_ALL_NODES),
];

const otherCommands: CommandSpec[] = [
  {
    name: 'whoami',
    arity: 2,
    reply: 'text',
    flags: CLIENT_FLAGS,
    summary: "Names the connection's user.",
    run: ({ username, reply }) => reply.text(username),
  },
  {
    name: 'cat',
    arity: -2,
    flags: CLIENT_FLAGS,
    syntax: '[category]',
    reply: 'text[]',
    summary: 'Names the categories, or the commands in one.',
    run({ core, reply }, args) {
      if (args.length > 3) throw badSubcommand(args);
      if (args.length === 2) return reply.texts(core.catalog.categories);
      const category = core.catalog.categories.find((name) => args[2].is(name));
      if (category === undefined) throw failure(`Unknown category '${quoted(args[2], 128)}'`);
      reply.texts(
        core.catalog.all
          .filter((command) => command.categories().includes(category))
          .map(({ fullName }) => fullName),
      );
    },
  },
  {
    name: 'genpass',
    arity: -2,
    flags: CLIENT_FLAGS,
    syntax: '[bits]',
    reply: 'text',
    summary: 'Makes a random password.',
    run({ reply }, args) {
      if (args.length > 3) throw badSubcommand(args);
      const bits = args.length === 3 ? integerArgument(args[2]) : 256;
      if (bits < 1 || bits > 4096) {
        throw failure(
          'ACL GENPASS argument must be the number of bits for the output password, a positive number up to 4096',
        );
      }
      reply.text(randomHex(Math.ceil(bits / 8)).slice(0, Math.ceil(bits / 4)));
    },
  },
  {
    name: 'dryrun',
    arity: -4,
    flags: ADMIN_FLAGS,
    syntax: 'username command [arg [arg ...]]',
    reply: 'ok | text',
    summary: 'Tells whether a user could run a command.',
    secretArguments(client, [, , , ...args]) {
      const secret = client.core.catalog.resolve(args)?.spec.secretArguments?.(client, args) ?? [];
      return secret.map((index) => index + 3);
    },
    run({ core, reply }, [, , name, ...args]) {
      const user = core.use(Users).get(name.latin1());
      if (user === undefined) throw failure(`User '${quoted(name)}' not found`);
      const command = core.catalog.resolve(args);
      if (command === undefined) throw failure(`Command '${quoted(args[0])}' not found`);
      if (!command.acceptsCount(args.length)) throw wrongArity(command.fullName);
      const denial = user.check(command, args);
      if (denial === undefined) reply.ok();
      else reply.text(explain(user, denial, command, args));
    },
  },
  {
    name: 'log',
    arity: -2,
    flags: ADMIN_FLAGS,
    syntax: '[count | RESET]',
    reply: 'RESET: ok; any[][]',
    summary: 'Lists the latest refusals, or forgets them.',
    run({ core, reply }, args) {
      if (args.length > 3) throw badSubcommand(args);
      const log = core.use(AclLog);
      if (!args[2]?.is('reset'))
        return replyTree(reply, log.describe(args.length === 3 ? Math.max(0, integerArgument(args[2])) : 10));
      log.entries = [];
      reply.ok();
    },
  },
];

export const acl: CommandSpec = {
  name: 'acl',
  arity: -2,
  reply: 'subcommand',
  summary: 'Manages users and what they may do.',
  subcommands: [...userCommands, ...otherCommands],
};
