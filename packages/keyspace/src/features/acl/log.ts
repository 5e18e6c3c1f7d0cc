import { integer, setting } from '../../config/setting';
import type { Core } from '../../runtime/core';
import { Double, type Tree } from '../../tree-reply';
import { describeClient } from '../client-report';
import type { Refusal } from './users';

export const aclLogMaxLength = setting({
  name: 'acllog-max-len',
  type: integer(0),
  default: 128,
  summary: 'Entries kept for ACL LOG.',
});

/** Like refusals this close in time, and in the log, share an entry. */
const GROUPING_MS = 60_000;
const GROUPING_DEPTH = 10;

interface LogEntry {
  id: number;
  count: number;
  what: { reason: string; context: string; object: string; username: string };
  clientInfo: string;
  createdAt: number;
  updatedAt: number;
}

const noCounts = () => ({ auth: 0, command: 0, key: 0, channel: 0, 'tls-cert': 0 });

export class AclLog {
  /** Newest first. */
  entries: LogEntry[] = [];
  counts = noCounts();
  private nextId = 0;

  constructor(private readonly core: Core) {
    core.hooks.statsReset.listen(() => {
      this.counts = noCounts();
    });
  }

  add({ client, reason, object, username }: Refusal): void {
    const { now } = this.core;
    const context =
      client.kind === 'script' ? 'lua' : client.transaction === undefined ? 'toplevel' : 'multi';
    const what = { reason, context, object, username };
    const isAlike = (entry: LogEntry) =>
      JSON.stringify(entry.what) === JSON.stringify(what) && now - entry.updatedAt <= GROUPING_MS;
    const earlier = this.entries.slice(0, GROUPING_DEPTH).find(isAlike);
    const entry: LogEntry = {
      id: earlier?.id ?? this.nextId++,
      count: (earlier?.count ?? 0) + 1,
      what,
      clientInfo: describeClient(client.scriptCaller ?? client),
      createdAt: earlier?.createdAt ?? now,
      updatedAt: now,
    };
    this.entries = [entry, ...this.entries.filter((other) => other !== earlier)];
    this.counts[reason]++;
    this.entries.splice(this.core.config.get(aclLogMaxLength));
  }

  describe(count: number): Tree {
    return this.entries.slice(0, count).map((entry) => ({
      count: entry.count,
      ...entry.what,
      'age-seconds': new Double((this.core.now - entry.updatedAt) / 1000),
      'client-info': entry.clientInfo,
      'entry-id': entry.id,
      'timestamp-created': entry.createdAt,
      'timestamp-last-updated': entry.updatedAt,
    }));
  }
}
