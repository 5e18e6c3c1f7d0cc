import { OutOfMemoryError, type Slice } from '@russet/bytes';
import { copyArguments } from '../arguments';
import { type Command, Flag } from '../catalog/command';
import { Offer } from '../catalog/offer';
import { stackOf } from '../config/user-data';
import { CommandError, failure, RoutingError, wrongArity } from '../errors';
import { stopwatch } from '../time/stopwatch';
import type { Client } from './client';
import { recordCall } from './timing';

const NOT_IN_TRANSACTION = failure('Command not allowed inside a transaction');

/** The path of one request: look it up, admit it, then queue or run it. */
export function dispatch(client: Client, args: Slice[]): void {
  const { core, reply } = client;
  const command = client.resolve(args);
  const mark = reply.length;
  client.command = command;
  if (command === undefined) refuse(client, undefined, core.use(Offer).unknownCommand(args));
  else if (!client.fitsArity(command, args.length)) refuse(client, command, wrongArity(command.shownName));
  else if (admit(client, command, args)) execute(client, command, args);
  if (client.replyMode !== 'on' && !client.isSuspended) silence(client, mark);
  client.releasePushes();
  core.blocking.serveReady();
}

/**
 * Runs a command that has been admitted: a request, or one from EXEC, a script or the AOF. Nothing else does.
 * Returns what the handler threw, if anything, which has become its reply.
 */
export function execute(client: Client, command: Command, args: Slice[]): unknown {
  const { core } = client;
  const { feed, changes, caller } = core;
  const { isRewritten } = feed;
  const entryMark = core.entries.mark();
  const replyMark = client.reply.length;
  let thrown: unknown;
  core.beginUnit();
  core.actFor(caller ?? client);
  client.command = command;
  client.depth++;
  feed.isRewritten = false;
  core.hooks.commandStarting.emit(client, command, args);

  const started = stopwatch();
  try {
    client.offer?.checkArguments(client, command, args);
    if (command.is(Flag.DenyOom)) core.context.heap.ensureRoom(mostAddedBy(args));
    (command.run as NonNullable<Command['run']>)(client, args);
  } catch (error) {
    thrown = error;
    fail(client, command, replyMark, error);
  }
  client.commandEndedAt = stopwatch();
  client.commandMicroseconds = (client.commandEndedAt - started) * 1000;
  client.command = command;

  if (core.changes !== changes && !feed.isRewritten) feed.append(client.db.index, args);
  if (!client.isUnfinished) recordCall(client, command, args);
  core.hooks.commandExecuted.emit(client, command, args);
  feed.isRewritten = isRewritten;
  core.entries.unwind(entryMark);
  core.endUnit(!command.is(Flag.ArbitraryKeys));
  client.depth--;
  core.actFor(caller);
  return thrown;
}

/** Generous, for containers that grow by doubling and keep a header and links with each element. */
function mostAddedBy(args: Slice[]): number {
  let bytes = 0;
  for (let i = 1; i < args.length; i++) bytes += args[i].length + 32;
  return bytes * 2;
}

/** Says whether the command is to run now. If not, it has been refused, postponed or queued. */
function admit(client: Client, command: Command, args: Slice[]): boolean {
  const { transaction, core } = client;
  const isChecked = !core.admission.isOpenTo(client, command.flagsFor ? undefined : command.flags);
  if (!isChecked && transaction === undefined) return true;
  const flags = command.flagsFor?.(client, args, command.flags) ?? command.flags;
  try {
    if (transaction !== undefined && command.is(Flag.NoMulti)) throw NOT_IN_TRANSACTION;
    if (isChecked && !client.isReplaying && !core.admission.admit({ client, command, args, flags })) {
      client.postponed = copyArguments(args);
      client.suspend();
      return false;
    }
    if (transaction === undefined || command.is(Flag.NotQueued)) return true;
    transaction.add(command, args, flags);
    client.reply.status('QUEUED');
  } catch (error) {
    if (error instanceof OutOfMemoryError) refuse(client, command, allocationFailure(error));
    else if (error instanceof CommandError) refuse(client, command, error);
    else throw error;
  }
  return false;
}

function allocationFailure({ message }: OutOfMemoryError): CommandError {
  return new CommandError(`OOM command not allowed: ${message}`);
}

function refuse(client: Client, command: Command | undefined, error: CommandError): void {
  const { message } = error;
  client.refusalCount++;
  if (command !== undefined) client.core.stats.of(command).rejected++;
  if (client.transaction !== undefined) client.transaction.isDoomed = true;
  if (command?.name === 'exec') client.endTransaction();
  if (command?.name === 'exec' && !(error instanceof RoutingError)) {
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
    client.replyError(allocationFailure(error).message);
  } else {
    client.core.log('warning', `Internal error in ${command.fullName}: ${stackOf(client.core, error)}`);
    client.replyError(`ERR internal error in '${command.fullName}': ${error}`);
  }
}

/** CLIENT REPLY OFF and SKIP. Subscription commands answer with pushes, which are never silenced. */
function silence(client: Client, mark: number): void {
  if (!client.command?.fullName.endsWith('subscribe')) client.reply.truncate(mark);
  if (client.replyMode !== 'off') client.replyMode = client.replyMode === 'skip-next' ? 'skip' : 'on';
}
