import type { Slice } from '@russet/bytes';
import { integerArgument, quoted } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { Offer } from '../../catalog/offer';
import { CommandError, failure, SYNTAX_ERROR } from '../../errors';
import { replyTree } from '../../tree-reply';
import { Users } from '../acl/users';
import { modulesOf } from '../server/modules';
import { HANDSHAKE_FLAGS } from './basics';
import { nameArgument } from './client-settings';

const NOT_AUTHENTICATED = new CommandError(
  'NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> ' +
    'option can be used to authenticate the client and select the RESP protocol version at the same time',
);

function protocolArgument(text: Slice): 2 | 3 {
  const version = integerArgument(text, failure('Protocol version is not an integer or out of range'));
  if (version !== 2 && version !== 3) throw new CommandError('NOPROTO unsupported protocol version');
  return version;
}

export const hello: CommandSpec = {
  name: 'hello',
  since: '6.0.0',
  arity: -1,
  flags: HANDSHAKE_FLAGS,
  syntax: '[protover [AUTH username password] [SETNAME clientname]]',
  reply: 'any',
  summary: 'Chooses RESP2 or RESP3, and describes the server.',
  secretArguments: (_, args) =>
    [...args.keys()].filter((i) => args[i - 1]?.is('auth') || args[i - 2]?.is('auth')),
  run(client, args) {
    const { reply } = client;
    const protocol = args.length > 1 ? protocolArgument(args[1]) : reply.protocol;
    let { name } = client;
    let login: Slice[] = [];
    for (let i = 2; i < args.length; i++) {
      if (args[i].is('auth') && i + 2 < args.length) login = [args[++i], args[++i]];
      else if (args[i].is('setname') && i + 1 < args.length) name = nameArgument(args[++i]);
      else throw failure(`Syntax error in HELLO option '${quoted(args[i])}'`);
    }
    if (login.length > 0) client.core.use(Users).authenticate(client, args[0], login[0].latin1(), login[1]);
    if (!client.isAuthenticated) throw NOT_AUTHENTICATED;
    client.name = name;
    reply.protocol = protocol;
    replyTree(reply, {
      server: 'redis',
      version: client.core.use(Offer).version,
      proto: protocol,
      id: client.id,
      mode: client.core.isCluster ? 'cluster' : 'standalone',
      role: client.core.isReplica ? 'replica' : 'master',
      modules: modulesOf(client.core),
    });
  },
};

export const auth: CommandSpec = {
  name: 'auth',
  since: '1.0.0',
  arity: -2,
  flags: HANDSHAKE_FLAGS,
  syntax: '[username] password',
  reply: 'ok',
  summary: 'Logs in.',
  secretArguments: (_, args) => [...args.keys()].slice(1),
  run(client, args) {
    if (args.length > 3) throw SYNTAX_ERROR;
    const users = client.core.use(Users);
    if (args.length === 2 && !users.get('default')?.needsPassword) {
      throw failure(
        'AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?',
      );
    }
    users.authenticate(
      client,
      args[0],
      args.length === 2 ? 'default' : args[1].latin1(),
      args[args.length - 1],
    );
    client.reply.ok();
  },
};
