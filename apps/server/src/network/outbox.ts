import type { Connection } from './connection';

/** Something that must be written before replies may leave: the AOF. */
export interface ReplyBarrier {
  readonly hasUnwritten: boolean;
  write(): void;
}

/** Gathers the connections that have output to send or input to go on with. */
export class Outbox {
  barrier: ReplyBarrier | undefined = undefined;
  private waiting: Connection[] = [];
  private immediate: NodeJS.Immediate | undefined = undefined;

  /** Whether a reply can be sent at once. If not, waiting lets one file write serve many clients. */
  get isClear(): boolean {
    return this.barrier === undefined || !this.barrier.hasUnwritten;
  }

  add(connection: Connection): void {
    if (connection.isInOutbox) return;
    connection.isInOutbox = true;
    this.waiting.push(connection);
    this.flushSoon();
  }

  flushSoon(): void {
    this.immediate ??= setImmediate(this.flush);
  }

  readonly flush = (): void => {
    clearImmediate(this.immediate);
    this.immediate = undefined;
    const connections = this.waiting;
    this.waiting = [];
    for (const connection of connections) {
      connection.isInOutbox = false;
      if (connection.isWoken) connection.runInput();
    }
    if (!this.isClear) this.barrier?.write();
    for (const connection of connections) connection.send();
  };
}
