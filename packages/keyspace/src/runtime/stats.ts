import type { Command } from '../catalog/command';
import { TimeHistogram } from './time-histogram';

export interface CommandStats {
  calls: number;
  microseconds: number;
  rejected: number;
  failed: number;
  times: TimeHistogram;
}

/** Clients can make up error codes through scripts, so only this many are counted. */
const MAX_ERROR_CODES = 128;

/** The counters that CONFIG RESETSTAT clears, by making a new one. */
export class Stats {
  commandsProcessed = 0;
  connectionsReceived = 0;
  connectionsRejected = 0;
  keyspaceHits = 0;
  keyspaceMisses = 0;
  expiredKeys = 0;
  expiredFields = 0;
  activelyExpiredFields = 0;
  evictedKeys = 0;
  evictedClients = 0;
  // These soon pass 2^31. V8 holds -0 as a double from the start, and so need not then compile their users again.
  inputBytes = -0;
  outputBytes = -0;
  errorReplies = 0;
  queryBufferDisconnections = 0;
  outputBufferDisconnections = 0;
  readonly errorsByCode = new Map<string, number>();
  /** By command id. */
  readonly commands: (CommandStats | undefined)[];

  constructor(commandCount: number) {
    this.commands = new Array(commandCount).fill(undefined);
  }

  of({ id }: Command): CommandStats {
    this.commands[id] ??= {
      calls: 0,
      microseconds: 0,
      rejected: 0,
      failed: 0,
      times: new TimeHistogram(),
    };
    return this.commands[id];
  }

  countError(message: string): void {
    this.errorReplies++;
    const code = /^\w{1,32}(?= |$)/.exec(message)?.[0] ?? 'ERR';
    const count = this.errorsByCode.get(code) ?? 0;
    if (count > 0 || this.errorsByCode.size < MAX_ERROR_CODES) this.errorsByCode.set(code, count + 1);
  }
}
