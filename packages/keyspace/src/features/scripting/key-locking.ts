// Upstash's script flag `allow-key-locking`. Scripts run one at a time here, so only its rules are kept.

import type { Slice } from '@russet/bytes';
import { quoted } from '../../arguments';
import type { Command } from '../../catalog/command';
import { type CommandError, failure } from '../../errors';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';

const WHOLE_DATABASE = ['flushall', 'flushdb', 'swapdb'];

export class KeyLocking {
  /** Those that may bring a script with the flag. Redis knows no such flag, so it is refused to the others. */
  readonly clients = new WeakSet<Client>();
}

/** What a file or a primary holds was accepted before. */
export function mayDeclareKeyLocking(core: Core): boolean {
  const { caller } = core;
  return caller === undefined || core.isReplaying || core.use(KeyLocking).clients.has(caller);
}

/** Why a script that has locked only these keys may not call the command. */
export function keyLockingRefusal(
  locked: Slice[],
  command: Command,
  args: Slice[],
): CommandError | undefined {
  const refusal = (what: string) => `${what} not allowed in Lua scripts when 'allow-key-locking' flag is set`;
  if (WHOLE_DATABASE.includes(command.fullName))
    return failure(refusal(`${command.fullName.toUpperCase()} is`));
  // A channel may stand where a key does.
  if (command.group === 'pubsub') return undefined;
  const stray = command.findKeys(args)?.find(({ index }) => !locked.some((key) => key.equals(args[index])));
  return stray && failure(`${refusal('Dynamic keys are')}. Key was: ${quoted(args[stray.index])}`);
}
