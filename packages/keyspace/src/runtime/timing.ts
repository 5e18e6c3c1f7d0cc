import type { Slice } from '@russet/bytes';
import type { Command } from '../catalog/command';
import { stopwatch } from '../time/stopwatch';
import type { Client } from './client';
import type { Core } from './core';

/** Stands in for a reading of the stopwatch. */
export const NOT_TIMED = -1;

/** A slow log that is meant to catch commands quicker than this needs each one timed. */
const MIN_SLOW_MICROSECONDS = 1000;
const ALWAYS_TIMED_CALLS = 1024;
const SAMPLING_INTERVAL = 16;

export function needsOwnTiming(core: Core, command: Command): boolean {
  return !command.isQuick || core.slowMicroseconds < MIN_SLOW_MICROSECONDS;
}

/**
 * For a command with no reading to start from: in a script, a transaction or `call()`. Two readings cost as much as a
 * quick command, so once it has become common only some of its calls are timed, and each stands for those after it.
 */
export function startTiming(core: Core, command: Command): number {
  const { calls } = core.stats.of(command);
  const isSample = calls < ALWAYS_TIMED_CALLS || calls % SAMPLING_INTERVAL === 0;
  return isSample || needsOwnTiming(core, command) ? stopwatch() : NOT_TIMED;
}

/** Counts calls that have run since `started`, and returns the time now. */
export function endTiming(
  client: Client,
  command: Command,
  args: Slice[],
  started: number,
  count: number,
): number {
  const { core } = client;
  if (started === NOT_TIMED) {
    countCalls(client, command, count, core.stats.of(command).latestMicroseconds);
    return started;
  }
  const ended = stopwatch();
  client.commandMicroseconds = (ended - started) * 1000;
  if (client.waiter === undefined) countCalls(client, command, count, client.commandMicroseconds / count);
  if (client.commandMicroseconds >= core.slowMicroseconds) core.hooks.commandSlow.emit(client, command, args);
  return ended;
}

export function countCalls(client: Client, command: Command, count: number, microsecondsEach: number): void {
  const { stats, keepsHistograms } = client.core;
  const own = stats.of(command);
  own.calls += count;
  own.microseconds += microsecondsEach * count;
  own.latestMicroseconds = microsecondsEach;
  if (keepsHistograms) own.times.add(microsecondsEach, count);
  stats.commandsProcessed += count;
  client.commandCount += count;
}
