import type { Slice } from '@russet/bytes';
import { type Command, Flag } from '../../catalog/command';
import { CommandError, failure, OUT_OF_MEMORY } from '../../errors';
import { type Attempt, Stage } from '../../runtime/admission';
import type { Client } from '../../runtime/client';
import { firstWriteRefusal, memoryRefusal } from '../memory/eviction';
import type { Executor } from './executor';
import { keyLockingRefusal } from './key-locking';
import { commandFlagsFor, ScriptFlag } from './shebang';

const NOT_IN_SCRIPTS = failure('This Redis command is not allowed from script');
const READ_ONLY_SCRIPT = failure('Write commands are not allowed from read-only scripts.');
const WRITE_FLAG_IN_READ_ONLY_CALL = failure('Can not execute a script with write flag using *_ro command.');
const STALE_COMMAND = failure('Can not execute the command on a stale replica');
const NOT_IN_CLUSTER = failure("Can not run script on cluster, 'no-cluster' flag is set.");
const STALE_SCRIPT = new CommandError(
  "MASTERDOWN Link with MASTER is down, replica-serve-stale-data is set to 'no' and 'allow-stale' flag is not set on the script.",
);
const SCRIPT_ON_REPLICA = new CommandError('READONLY Can not run script with write flag on readonly replica');
const SCRIPT_OVER_MEMORY = new CommandError(
  "OOM allow-oom flag is not set on the script, can not run it when used memory > 'maxmemory'",
);

/** Why one stage of admission refuses the command, if it does. */
export function refusalAt(stage: Stage, attempt: Attempt): CommandError | undefined {
  try {
    attempt.client.core.admission.checkStage(stage, attempt);
    return undefined;
  } catch (error) {
    if (error instanceof CommandError) return error;
    throw error;
  }
}

/** Why a script may not start. Most causes are met at admission, but a transaction may have queued it before. */
export function scriptRefusal(client: Client, args: Slice[], scriptFlags: number): CommandError | undefined {
  const { core } = client;
  const command = client.command as Command;
  const isDeclared = !(scriptFlags & ScriptFlag.Undeclared);
  const flags = commandFlagsFor(scriptFlags, command.flags & ~Flag.Stale);
  if (!core.admission.isOpenTo(client, flags) && !client.isReplaying) {
    const attempt = { client, command, args, flags };
    if (scriptFlags & ScriptFlag.NoCluster && core.isCluster) return NOT_IN_CLUSTER;
    const stale = refusalAt(Stage.StaleReplica, attempt);
    if (stale !== undefined) return isDeclared ? STALE_SCRIPT : stale;
    if (refusalAt(Stage.ReadOnlyReplica, attempt) !== undefined) return SCRIPT_ON_REPLICA;
    const refusal = refusalAt(Stage.Disk, attempt) ?? refusalAt(Stage.EnoughReplicas, attempt);
    if (refusal !== undefined) return refusal;
  }
  if (flags & Flag.Write && command.is(Flag.ReadOnly)) return WRITE_FLAG_IN_READ_ONLY_CALL;
  const shortage = flags & Flag.DenyOom && !client.isReplaying ? memoryRefusal(core) : undefined;
  return shortage === OUT_OF_MEMORY ? SCRIPT_OVER_MEMORY : shortage;
}

/** Why the running script may not call this command. */
export function callRefusal(executor: Executor, command: Command, args: Slice[]): CommandError | undefined {
  const { client, caller, hasWritten } = executor;
  const { core } = client;
  const isExempt = executor.allowsEveryCommand && command.group !== 'scripting';
  if (command.is(Flag.NoScript) && !isExempt) return NOT_IN_SCRIPTS;
  const unlocked = executor.lockedKeys && keyLockingRefusal(executor.lockedKeys, command, args);
  if (unlocked !== undefined) return unlocked;
  const isChecked = !core.admission.isOpenTo(client, command.flags) && !caller.isReplaying;
  const attempt = isChecked ? { client, command, args, flags: command.flags } : undefined;
  if (attempt !== undefined) {
    if (refusalAt(Stage.StaleReplica, attempt) !== undefined) return STALE_COMMAND;
    const denial = refusalAt(Stage.Acl, attempt);
    if (denial !== undefined) return failure(`ACL failure in script: ${denial.message.replace(/^\w+ /, '')}`);
  }
  if (executor.isReadOnly && command.is(Flag.Write | Flag.MayReplicate)) return READ_ONLY_SCRIPT;
  // After its first write a script is let through, so that it is not left half done.
  if (hasWritten || caller.isReplaying) return attempt && refusalAt(Stage.Cluster, attempt);
  const refusal =
    attempt &&
    (refusalAt(Stage.ReadOnlyReplica, attempt) ??
      refusalAt(Stage.Disk, attempt) ??
      refusalAt(Stage.EnoughReplicas, attempt));
  return (
    refusal ??
    (executor.flags & ScriptFlag.AllowOom ? undefined : firstWriteRefusal(core, command)) ??
    (attempt && refusalAt(Stage.Cluster, attempt))
  );
}
