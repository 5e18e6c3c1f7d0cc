import type { Slice } from '@russet/bytes';
import type { Command } from '../catalog/command';
import type { Client } from './client';

/** The reasons to hold back a command, in the order in which Redis tests them. */
export enum Stage {
  Authentication,
  Acl,
  Memory,
  Disk,
  EnoughReplicas,
  ReadOnlyReplica,
  Subscribed,
  StaleReplica,
  Loading,
  BusyScript,
  ReplicaLink,
  Paused,
  Migrating,
  InjectedFault,
}

export interface Attempt {
  client: Client;
  command: Command;
  args: Slice[];
  /** The command's flags for this call: for EXEC those of its queue, for a script those of its shebang. */
  flags: number;
  /** Only a question, as from `redis.acl_check_cmd`: a refusal is not logged. */
  isProbe?: boolean;
}

/**
 * Throws a `CommandError` to refuse the command. Returning 'postpone' suspends the client instead,
 * which tries the command again when its `resume()` is called.
 */
export type Check = (attempt: Attempt) => 'postpone' | undefined;

/** Checks are installed only while they can refuse something, so that by default there are none to run. */
export class Admission {
  private readonly byStage: (Check | undefined)[] = [];
  private checks: readonly Check[] = [];
  private bindsEveryone = false;

  /** Whether no check could refuse this client anything. A password or a subscriber elsewhere does not slow it. */
  isOpenTo(client: Client): boolean {
    return !this.bindsEveryone && client.isAuthenticated && client.subscriptionCount === 0;
  }

  /** Undefined removes the stage's check. */
  set(stage: Stage, check: Check | undefined): void {
    if (this.byStage[stage] === check) return;
    this.byStage[stage] = check;
    this.checks = this.byStage.filter((each) => each !== undefined);
    this.bindsEveryone = this.byStage.some(
      (each, at) => each !== undefined && at !== Stage.Authentication && at !== Stage.Subscribed,
    );
  }

  /** Says whether the command may run now. */
  admit(attempt: Attempt): boolean {
    const { checks } = this;
    for (let i = 0; i < checks.length; i++) if (checks[i](attempt) === 'postpone') return false;
    return true;
  }

  /** One stage alone, for commands inside a script or a transaction. */
  checkStage(stage: Stage, attempt: Attempt): void {
    this.byStage[stage]?.(attempt);
  }
}
