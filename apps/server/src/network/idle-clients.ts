import { type Client, type Core, INT_MAX, integer, type Job, Next, setting } from '@russet/keyspace/host';

export const timeout = setting({
  name: 'timeout',
  type: integer(0, INT_MAX),
  default: 0,
  summary:
    'Seconds after which a client that neither sends nor reads is closed, unless it is waiting or subscribed; 0 is never.',
  apply: (core) => core.background.schedule(core.use(IdleClients)),
});

class IdleClients implements Job {
  isScheduled = false;
  /** Idle at the last tick. After a long command every client looks idle, until the sockets have had a turn. */
  private suspects = new Set<Client>();

  constructor(private readonly core: Core) {}

  run(): Next {
    const { config, clients, now } = this.core;
    const limit = config.get(timeout) * 1000;
    const { suspects } = this;
    this.suspects = new Set();
    if (limit === 0) return Next.Done;
    for (const client of clients.values()) {
      const isWaiting = client.isSuspended || client.subscriptionCount > 0 || client.isMonitor;
      const isSocket = client.kind === 'normal' && client.transport.address !== '';
      if (!isSocket || isWaiting || now - client.lastActiveAt <= limit) continue;
      if (suspects.has(client)) client.close();
      else this.suspects.add(client);
    }
    return Next.Later;
  }
}
