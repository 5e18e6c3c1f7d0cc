import { OutOfMemoryError, type Slice } from '@russet/bytes';
import { copyArguments, quoted } from '../arguments';
import { type Command, Flag } from '../catalog/command';
import { CommandError, failure, wrongArity } from '../errors';
import { endTransaction } from '../features/transactions/watches';
import type { Client } from './client';
import { endTiming, NOT_TIMED, startTiming } from './timing';

const ALLOCATION_FAILED = 'OOM command not allowed: ';
const NOT_IN_TRANSACTION = failure('Command not allowed inside a transaction');
const MAX_ECHOED = 128;

/**
 * The path of one request: look it up, admit it, then queue or run it. Given `stopwatch()` as `started`,
 * it returns a later reading, so that a pipeline reads the time once per command.
 */
export function dispatch(client: Client, args: Slice[], started?: number): number {
  const { core, reply } = client;
  const command = core.catalog.resolve(args);
  const mark = reply.length;
  client.command = command;
  const isPlainlyAllowed = core.admission.isOpenTo(client) && client.transaction === undefined;
  let ended = started ?? NOT_TIMED;
  if (command === undefined) refuse(client, undefined, unknownCommand(client, args));
  else if (!command.acceptsCount(args.length)) refuse(client, command, wrongArity(command.fullName));
  else if (isPlainlyAllowed || admit(client, command, args)) ended = execute(client, command, args, started);
  if (client.replyMode !== 'on' && !client.isSuspended) silence(client, mark);
  client.releasePushes();
  core.blocking.serveReady();
  return ended;
}

/** Runs a command that has been admitted: from `dispatch`, EXEC, a script, or a blocked client's retry. */
export function execute(
  client: Client,
  command: Command,
  args: Slice[],
  started = startTiming(client.core, command),
): number {
  const { core } = client;
  const { feed, entries, caller } = core;
  const { isRewritten } = feed;
  const { used } = entries;
  core.beginUnit();
  core.caller = caller ?? client;
  core.access.isSuspended = !core.caller.touchesKeys;
  client.command = command;
  client.depth++;
  core.hooks.commandStarting.emit(client, command, args);
  perform(client, command, args);
  client.command = command;
  const ended = endTiming(client, command, args, started, 1);
  core.hooks.commandExecuted.emit(client, command, args);
  feed.isRewritten = isRewritten;
  entries.used = used;
  core.endUnit(!command.is(Flag.ArbitraryKeys));
  client.depth--;
  core.caller = caller;
  return ended;
}

/** The command itself, inside an open unit: its reply or its error, and its place in the feed. */
export function perform(client: Client, command: Command, args: Slice[]): void {
  const { core } = client;
  const { feed, changes } = core;
  const mark = client.reply.length;
  feed.isRewritten = false;
  try {
    if (command.is(Flag.DenyOom)) core.context.heap.ensureRoom(mostAddedBy(args));
    (command.run as NonNullable<Command['run']>)(client, args);
  } catch (error) {
    fail(client, command, mark, error);
  }
  if (core.changes !== changes && !feed.isRewritten) feed.append(client.db.index, args);
}

/** Generous, for containers that grow by doubling and keep a header and links with each element. */
function mostAddedBy(args: Slice[]): number {
  let bytes = 0;
  for (let i = 1; i < args.length; i++) bytes += args[i].length + 32;
  return bytes * 2;
}

/** Says whether the command is to run now. If not, it has been refused, postponed or queued. */
function admit(client: Client, command: Command, args: Slice[]): boolean {
  const flags = command.flagsFor?.(client, args, command.flags) ?? command.flags;
  try {
    if (client.transaction !== undefined && command.is(Flag.NoMulti)) throw NOT_IN_TRANSACTION;
    if (!client.isReplaying && !client.core.admission.admit({ client, command, args, flags })) {
      client.postponed = copyArguments(args);
      client.suspend();
      return false;
    }
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    refuse(client, command, error);
    return false;
  }
  if (client.transaction === undefined || command.is(Flag.NotQueued)) return true;
  client.transaction.add(command, args, flags);
  client.reply.status('QUEUED');
  return false;
}

function refuse(client: Client, command: Command | undefined, { message }: CommandError): void {
  if (command !== undefined) client.core.stats.of(command).rejected++;
  if (client.transaction !== undefined) client.transaction.isDoomed = true;
  if (command?.name === 'exec') {
    endTransaction(client);
    client.replyError(`EXECABORT Transaction discarded because of: ${message.replace(/^ERR /, '')}`);
  } else {
    client.replyError(message);
  }
}

function fail(client: Client, command: Command, mark: number, error: unknown): void {
  client.core.stats.of(command).failed++;
  client.reply.truncate(mark);
  if (error instanceof CommandError) {
    client.replyError(error.message);
  } else if (error instanceof OutOfMemoryError) {
    client.replyError(ALLOCATION_FAILED + error.message);
  } else {
    client.core.log('warning', `Internal error in ${command.fullName}: ${(error as Error).stack}`);
    client.replyError(`ERR internal error in '${command.fullName}': ${error}`);
  }
}

function unknownCommand({ core }: Client, args: Slice[]): CommandError {
  const name = quoted(args[0], MAX_ECHOED);
  if (core.catalog.find(args[0]) !== undefined) {
    return failure(`unknown subcommand '${quoted(args[1], MAX_ECHOED)}'. Try ${name.toUpperCase()} HELP.`);
  }
  let echo = '';
  for (let i = 1; i < args.length && echo.length < MAX_ECHOED; i++) {
    echo += `'${quoted(args[i], MAX_ECHOED - echo.length)}' `;
  }
  return failure(`unknown command '${name}'${args.length > 1 ? `, with args beginning with: ${echo}` : ''}`);
}

/** CLIENT REPLY OFF and SKIP. Subscription commands answer with pushes, which are never silenced. */
function silence(client: Client, mark: number): void {
  if (!client.command?.fullName.endsWith('subscribe')) client.reply.truncate(mark);
  if (client.replyMode !== 'off') client.replyMode = client.replyMode === 'skip-next' ? 'skip' : 'on';
}
