import type { Slice } from '@russet/bytes';
import type { Command } from '../catalog/command';
import type { Client } from './client';

/** Counts a call that is over, and has taken `client.commandMicroseconds`. Replaying a file counts for nothing. */
export function recordCall(client: Client, command: Command, args: Slice[]): void {
  if (client.kind === 'aof') return;
  const { core, commandMicroseconds } = client;
  const { keepsHistograms, slowMicroseconds } = core.demands.met;
  const own = core.stats.of(command);
  own.calls++;
  own.microseconds += commandMicroseconds;
  if (keepsHistograms) own.times.add(commandMicroseconds);
  core.stats.commandsProcessed++;
  client.commandCount++;
  if (commandMicroseconds >= slowMicroseconds) core.hooks.commandSlow.emit(client, command, args);
}
