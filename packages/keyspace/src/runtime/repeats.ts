import type { Slice } from '@russet/bytes';
import type { RequestDecoder } from '@russet/resp';
import type { Command } from '../catalog/command';
import type { Client } from './client';
import { perform } from './dispatch';
import { endTiming, needsOwnTiming } from './timing';

/** A run ends early after this much output, so that its turn can. */
const MAX_OUTPUT_BYTES = 64 * 1024;

/** Whether nothing needs to see the client's next calls of this command one by one. */
export function mayRunTogether(client: Client, command: Command, argumentCount: number): boolean {
  const { admission, hooks } = client.core;
  return (
    !needsOwnTiming(client.core, command) &&
    command.acceptsCount(argumentCount) &&
    admission.isOpenTo(client) &&
    client.transaction === undefined &&
    client.replyMode === 'on' &&
    !client.isSuspended &&
    hooks.commandExecuted.isIdle
  );
}

/**
 * Runs the pipelined requests that repeat the quick command just dispatched, as a bulk load's do. They share one
 * look-up of the command and one reading of each clock, which together cost as much as such a command itself.
 * Each is still a unit of its own. If the run is slow, the slow log gets its last command.
 */
export function runRepeats(
  client: Client,
  command: Command,
  decoder: RequestDecoder,
  started: number,
): number {
  const { core, reply } = client;
  const outputEnd = reply.length + MAX_OUTPUT_BYTES;
  let count = 0;
  let args: Slice[];
  core.beginUnit();
  core.caller = client;
  core.access.isSuspended = !client.touchesKeys;
  client.depth++;
  do {
    if (count++ > 0) core.nextUnit();
    args = decoder.next() as Slice[];
    perform(client, command, args);
  } while (decoder.nextRepeats && reply.length < outputEnd && !client.hasPushes && !core.blocking.hasReady);
  const ended = endTiming(client, command, args, started, count);
  core.endUnit();
  client.depth--;
  core.caller = undefined;
  client.releasePushes();
  core.blocking.serveReady();
  return ended;
}
