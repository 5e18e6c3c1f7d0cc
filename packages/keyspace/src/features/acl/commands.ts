import type { Slice } from '@russet/bytes';
import { badSubcommand, integerArgument, quoted } from '../../arguments';
import type { Addition } from '../../catalog/additions';
import type { CommandSpec } from '../../catalog/command';
import { ADMIN_FLAGS, CLIENT_FLAGS, ON_ALL_NODES } from '../../catalog/common';
import { Offer } from '../../catalog/offer';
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
    since: '6.0.0',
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

/** Selectors, keys that may only be read or written, and forbidding one subcommand. */
const isRuleOfRedis7 = (rule: Slice) => /^([(%]|clearselectors$|-.*\|)/i.test(rule.latin1());

const SELECTORS: Addition = {
  since: '7.0.0',
  isUsed: (args) => args.slice(3).some(isRuleOfRedis7),
  refusal(args) {
    const rule = quoted(args.slice(3).find(isRuleOfRedis7) as Slice);
    const cause = rule.startsWith('-') ? 'Unknown command or category name in ACL' : 'Syntax error';
    return failure(`Error in ACL SETUSER modifier '${rule}': ${cause}`);
  },
};

const userCommands: CommandSpec[] = [
  {
    name: 'setuser',
    since: '6.0.0',
    arity: -3,
    flags: ADMIN_FLAGS,
    tips: ON_ALL_NODES,
    syntax: 'username [rule [rule ...]]',
    additions: [SELECTORS],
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
    since: '6.0.0',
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
    since: '6.0.0',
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
    since: '6.0.0',
    arity: 2,
    reply: 'text[]',
    flags: ADMIN_FLAGS,
    summary: 'Lists the users as lines of an ACL file.',
    run: ({ core, reply }) => reply.texts(core.use(Users).all().map(String)),
  },
  {
    name: 'users',
    since: '6.0.0',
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
    since: '6.0.0',
    arity: 2,
    reply: 'text',
    flags: CLIENT_FLAGS,
    summary: "Names the connection's user.",
    run: ({ username, reply }) => reply.text(username),
  },
  {
    name: 'cat',
    since: '6.0.0',
    arity: -2,
    flags: CLIENT_FLAGS,
    syntax: '[category]',
    reply: 'text[]',
    summary: 'Names the categories, or the commands in one.',
    run({ core, reply }, args) {
      if (args.length > 3) throw badSubcommand(args);
      const offer = core.use(Offer);
      if (args.length === 2) return reply.texts(offer.categories);
      const category = offer.categories.find((name) => args[2].is(name));
      if (category === undefined) throw failure(`Unknown category '${quoted(args[2], 128)}'`);
      reply.texts(
        offer.all
          .filter((command) => command.categories().includes(category))
          .map(({ shownName }) => shownName),
      );
    },
  },
  {
    name: 'genpass',
    since: '6.0.0',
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
    since: '7.0.0',
    arity: -4,
    flags: ADMIN_FLAGS,
    syntax: 'username command [arg [arg ...]]',
    reply: 'ok | text',
    summary: 'Tells whether a user could run a command.',
    secretArguments(client, [, , , ...args]) {
      const secret = client.core.use(Offer).resolve(client, args)?.spec.secretArguments?.(client, args) ?? [];
      return secret.map((index) => index + 3);
    },
    run(client, [, , name, ...args]) {
      const { core, reply } = client;
      const offer = core.use(Offer);
      const user = core.use(Users).get(name.latin1());
      if (user === undefined) throw failure(`User '${quoted(name)}' not found`);
      const command = offer.resolve(client, args);
      if (command === undefined) throw failure(`Command '${quoted(args[0])}' not found`);
      if (!offer.acceptsCount(client, command, args.length)) throw wrongArity(command.shownName);
      const denial = user.check(command, args);
      if (denial === undefined) reply.ok();
      else reply.text(explain(user, denial, command, args));
    },
  },
  {
    name: 'log',
    since: '6.0.0',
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
  since: '6.0.0',
  arity: -2,
  reply: 'subcommand',
  summary: 'Manages users and what they may do.',
  subcommands: [...userCommands, ...otherCommands],
};
