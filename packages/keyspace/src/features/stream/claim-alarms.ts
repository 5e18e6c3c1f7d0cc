import type { Slice } from '@russet/bytes';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import type { Alarm } from '../../time/clock';

/** Time alone makes an entry claimable, so a client blocked with CLAIM needs more than its keys to wake it. */
export class ClaimAlarms {
  private readonly alarms = new Map<Client, Alarm>();

  constructor(private readonly core: Core) {
    core.hooks.clientClosed.listen((client) => this.cancel(client));
  }

  /** Has a client that waits for `key` look again at `time`. If it has stopped waiting, that does no harm. */
  set(client: Client, key: Slice, time: number): void {
    const { core } = this;
    this.cancel(client);
    const ring = () => core.atomically(() => core.blocking.signal(client.db, key));
    this.alarms.set(client, core.clock.setAlarm(time, ring));
  }

  private cancel(client: Client): void {
    this.core.clock.cancelAlarm(this.alarms.get(client));
    this.alarms.delete(client);
  }
}
