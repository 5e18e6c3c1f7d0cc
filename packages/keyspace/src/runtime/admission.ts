import type { Slice } from '@russet/bytes';
import type { Command } from '../catalog/command';
import type { Client } from './client';

/** The reasons to hold back a command, in the order in which Redis tests them. */
export enum Stage {
  Authentication,
  Acl,
  Cluster,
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

const STAGE_COUNT = Stage.InjectedFault + 1;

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

/** Whom a check concerns, besides the commands with certain flags. The bits lie above those of `Flag`. */
export enum Scope {
  Unauthenticated = 1 << 25,
  /** Clients of any user but the default one. */
  NamedUsers = 1 << 26,
  Subscribers = 1 << 27,
  Replicas = 1 << 28,
  Everything = 1 << 29,
}

const EVERY_FLAG = Scope.Unauthenticated - 1;

/** A check is installed only while it can refuse something, and costs nothing to the calls outside its scope. */
export class Admission {
  // By stage. Eviction comes and goes with every write to a full cache, so `set` makes nothing.
  private readonly checks: (Check | undefined)[] = new Array(STAGE_COUNT).fill(undefined);
  private readonly scopeOf: number[] = new Array(STAGE_COUNT).fill(0);
  private scopes = 0;

  /** Whether no check concerns this client's commands with these flags. */
  isOpenTo(client: Client, flags = EVERY_FLAG): boolean {
    return this.scopes === 0 || (this.scopes & (flags | scopesOf(client))) === 0;
  }

  /** The check sees the calls that match any bit of `scope`, of `Scope` or of `Flag`. Undefined removes it. */
  set(stage: Stage, check: Check | undefined, scope: number = Scope.Everything): void {
    this.checks[stage] = check;
    this.scopeOf[stage] = check === undefined ? 0 : scope;
    this.scopes = this.scopeOf.reduce((scopes, each) => scopes | each, 0);
  }

  /** Says whether the command may run now. */
  admit(attempt: Attempt): boolean {
    const { checks, scopeOf } = this;
    const matches = attempt.flags | scopesOf(attempt.client);
    for (let stage = 0; stage < STAGE_COUNT; stage++) {
      if (scopeOf[stage] & matches && checks[stage]?.(attempt) === 'postpone') return false;
    }
    return true;
  }

  /** One stage alone, for commands inside a script or a transaction. */
  checkStage(stage: Stage, attempt: Attempt): void {
    if (this.scopeOf[stage] & (attempt.flags | scopesOf(attempt.client))) this.checks[stage]?.(attempt);
  }
}

function scopesOf({ isAuthenticated, username, subscriptionCount, kind }: Client): number {
  return (
    Scope.Everything |
    (isAuthenticated ? 0 : Scope.Unauthenticated) |
    (username === 'default' ? 0 : Scope.NamedUsers) |
    (subscriptionCount === 0 ? 0 : Scope.Subscribers) |
    (kind === 'replica' ? Scope.Replicas : 0)
  );
}
