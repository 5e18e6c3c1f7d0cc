import {
  ADMIN_FLAGS,
  type Client,
  CommandError,
  type CommandSpec,
  failure,
  SYNTAX_ERROR,
} from '@russet/keyspace/host';
import { wordsAmong } from '@russet/storage';
import { SHUTDOWN_WORDS, Shutdown } from './shutdown';

const SHUTDOWN_FAILED = failure('Errors trying to SHUTDOWN. Check logs.');

export const shutDown: CommandSpec = {
  name: 'shutdown',
  since: '1.0.0',
  arity: -1,
  flags: `${ADMIN_FLAGS} no_multi allow_busy`,
  syntax: '[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]',
  additions: [{ since: '7.0.0', options: 'NOW FORCE ABORT' }],
  reply: 'ok?',
  summary: 'Finishes the files and stops the server.',
  run(client, args) {
    const { core } = client;
    const shutdown = core.use(Shutdown);
    const given = wordsAmong(args, 1, [...SHUTDOWN_WORDS, 'abort']);
    if (given === undefined || (given.includes('save') && given.includes('nosave'))) throw SYNTAX_ERROR;
    const manner = given.filter((word) => word !== 'abort');
    if (given.includes('abort')) return abort(client, manner.length);
    // A script that has yielded holds a unit open around this command's own.
    if (core.depth > 1 && !manner.includes('nosave'))
      throw new CommandError(
        'BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.',
      );
    shutdown.begin(client.canBlock ? manner : [...manner, 'now'], () => {
      client.replyError(SHUTDOWN_FAILED.message);
      client.resume();
    });
    if (shutdown.isWaiting) client.suspend();
  },
};

function abort({ core, reply }: Client, otherWords: number): void {
  if (otherWords > 0) throw SYNTAX_ERROR;
  if (!core.use(Shutdown).isWaiting) throw failure('No shutdown in progress.');
  core.use(Shutdown).abort();
  reply.ok();
}
