import type { Slice } from '@russet/bytes';
import { type Client, CommandError, type CommandSpec, failure, SYNTAX_ERROR } from '@russet/keyspace/host';
import { Rewriter } from './aof/rewriter';
import { settingText } from './config/text';
import { DumpFile } from './dump-file';
import { SaveQueue } from './saving/save-queue';

const FLAGS = 'admin noscript no_async_loading';
const ALREADY_SAVING = failure('Background save already in progress');
const QUEUE_BUSY = failure(
  "Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.",
);

/** Makes a fault in the files the command's reply. */
export function onFiles<Result>({ core }: Client, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof CommandError) throw error;
    core.log('warning', (error as Error).message);
    throw failure(settingText((error as Error).message));
  }
}

/** Which of these words follow the first `skipped` arguments. Undefined if another does. */
export function wordsAmong<Word extends string>(
  args: Slice[],
  skipped: number,
  known: readonly Word[],
): Word[] | undefined {
  const given = args.slice(skipped).map((argument) => known.find((word) => argument.is(word)));
  return given.every((word) => word !== undefined) ? given : undefined;
}

const save: CommandSpec = {
  name: 'save',
  since: '1.0.0',
  arity: 1,
  reply: 'ok',
  flags: `${FLAGS} no_multi`,
  summary: 'Saves the RDB file while every client waits.',
  run(client) {
    const dump = client.core.use(DumpFile);
    if (dump.attempts.isRunning) throw ALREADY_SAVING;
    onFiles(client, () => dump.saveNow());
    client.reply.ok();
  },
};

const backgroundSave: CommandSpec = {
  name: 'bgsave',
  since: '1.0.0',
  arity: -1,
  flags: FLAGS,
  syntax: '[SCHEDULE]',
  reply: 'status',
  summary: 'Saves the data of this instant to the RDB file, while commands go on.',
  run(client, args) {
    if (args.length > 2 || (args.length === 2 && !args[1].is('schedule'))) throw SYNTAX_ERROR;
    const dump = client.core.use(DumpFile);
    if (dump.attempts.isRunning) throw ALREADY_SAVING;
    const isInTransaction = client.transaction !== undefined;
    const isQueueBusy = client.core.use(SaveQueue).current !== undefined;
    if (isQueueBusy && !isInTransaction && args.length === 1) throw QUEUE_BUSY;
    onFiles(client, () => dump.claim());
    client.core.use(SaveQueue).add(dump);
    client.reply.status(`Background saving ${isQueueBusy || isInTransaction ? 'scheduled' : 'started'}`);
  },
};

const lastSave: CommandSpec = {
  name: 'lastsave',
  since: '1.0.0',
  arity: 1,
  reply: 'int',
  flags: 'loading stale fast',
  categories: 'admin dangerous',
  tips: 'nondeterministic_output',
  summary: 'Returns the Unix time at which the RDB file was last saved.',
  run: ({ core, reply }) => reply.integer(Math.floor(core.use(DumpFile).savedAt / 1000)),
};

const rewrite: CommandSpec = {
  name: 'bgrewriteaof',
  since: '1.0.0',
  arity: 1,
  reply: 'status',
  flags: FLAGS,
  summary: 'Replaces the AOF with a shorter one, while commands go on.',
  run(client) {
    const rewriter = client.core.use(Rewriter);
    if (rewriter.attempts.isRunning)
      throw failure('Background append only file rewriting already in progress');
    const mustWait = client.transaction !== undefined || client.core.use(SaveQueue).current !== undefined;
    onFiles(client, () => rewriter.openFolder());
    rewriter.request();
    client.reply.status(`Background append only file rewriting ${mustWait ? 'scheduled' : 'started'}`);
  },
};

export const FILE_COMMANDS = [save, backgroundSave, lastSave, rewrite];
