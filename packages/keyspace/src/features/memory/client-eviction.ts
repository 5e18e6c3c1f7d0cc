import { memory, SettingError, type SettingType, setting } from '../../config/setting';
import type { Core } from '../../runtime/core';
import { type Job, Next } from '../../time/background';
import { clientMemory } from '../client-report';
import { maxMemory } from './eviction';

interface Allowance {
  amount: number;
  isPercentage: boolean;
}

const BYTES_OR_PERCENTAGE: SettingType<Allowance> = {
  parse(text) {
    if (!/^\d+%$/.test(text)) return { amount: memory().parse(text, 0), isPercentage: false };
    const amount = Number.parseInt(text, 10);
    if (amount > 100) throw new SettingError('percentage argument must be less or equal to 100');
    return { amount, isPercentage: true };
  },
  format: ({ amount, isPercentage }) => `${amount}${isPercentage ? '%' : ''}`,
};

export const maxMemoryClients = setting({
  name: 'maxmemory-clients',
  type: BYTES_OR_PERCENTAGE,
  default: { amount: 0, isPercentage: false },
  summary:
    "The most that all clients' buffers may take, in bytes or as a percentage of maxmemory; 0 is no limit.",
  apply: (core) => core.background.schedule(core.use(ClientEviction)),
});

/** A smaller allowance would leave no way to connect and raise it. */
const MIN_ALLOWANCE = 128 * 1024;

/** Closes the clients with the largest buffers until the rest fit. */
class ClientEviction implements Job {
  isScheduled = false;

  constructor(private readonly core: Core) {}

  run(): Next {
    const { config, clients, stats } = this.core;
    const { amount, isPercentage } = config.get(maxMemoryClients);
    if (amount === 0) return Next.Done;
    const allowance = isPercentage ? (config.get(maxMemory) * amount) / 100 : amount;
    const counted = [...clients.values()].filter(
      ({ kind, isEvictable, isTrusted }) => kind === 'normal' && isEvictable && !isTrusted,
    );
    let total = 0;
    for (const client of counted.sort((a, b) => clientMemory(a) - clientMemory(b))) {
      total += clientMemory(client);
      if (allowance === 0 || total <= Math.max(allowance, MIN_ALLOWANCE)) continue;
      this.core.log(
        'notice',
        `Closing client ${client.id} (${client.transport.address}): maxmemory-clients is passed`,
      );
      stats.evictedClients++;
      client.close();
    }
    return Next.Later;
  }
}
