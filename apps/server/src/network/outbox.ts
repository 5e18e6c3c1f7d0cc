import { type Cancel, type Core, realTimers } from '@russet/keyspace/host';
import { AppendLog } from '@russet/storage';
import type { Connection } from './connection';
import { Inbox } from './inbox';

/** Gathers the connections that have output to send or input to go on with. */
export class Outbox {
  /** It must be written before replies may leave. */
  private readonly log: AppendLog;
  private readonly inbox: Inbox;
  private waiting: Connection[] = [];
  private cancelFlush: Cancel | undefined = undefined;

  constructor(core: Core) {
    this.inbox = core.use(Inbox);
    this.log = core.use(AppendLog);
    this.log.writeSoon = () => this.flushSoon();
  }

  /** Whether a reply can be sent at once. If not, waiting lets one file write serve many clients. */
  get isClear(): boolean {
    return !this.log.hasUnwritten;
  }

  add(connection: Connection): void {
    if (connection.isInOutbox) return;
    connection.isInOutbox = true;
    this.waiting.push(connection);
    this.flushSoon();
  }

  flushSoon(): void {
    this.cancelFlush ??= realTimers.soon(this.flush);
  }

  readonly flush = (): void => {
    this.inbox.run();
    this.cancelFlush?.();
    this.cancelFlush = undefined;
    const connections = this.waiting;
    this.waiting = [];
    for (const connection of connections) {
      connection.isInOutbox = false;
      if (connection.isWoken) connection.runInput();
    }
    if (!this.isClear) this.log.write();
    for (const connection of connections) connection.send();
  };
}
