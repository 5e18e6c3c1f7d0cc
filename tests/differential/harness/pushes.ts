import type { RawConnection, RawReply } from '../../support';
import { toTree } from './comparisons';
import { exactly, type Step } from './rules';

/** Has the connection hear of every class of keyspace event, of hash fields, and of each key that it has read. */
export const LISTENING: Step[] = [
  exactly('CONFIG', 'SET', 'notify-keyspace-events', 'AnocmET'),
  exactly('PSUBSCRIBE', '__*'),
  exactly('CLIENT', 'TRACKING', 'ON'),
];

/** The next reply, and the pushes before it as short lines: `0:del list:1`, `invalidate list:1`. */
export async function nextReply(connection: RawConnection): Promise<{ reply: RawReply; pushes: string[] }> {
  const pushes: string[] = [];
  for (;;) {
    const reply = await connection.next();
    const push = reply.frame.type === 'push' ? describe(reply) : undefined;
    if (push === undefined) return { reply, pushes };
    pushes.push(push);
  }
}

/** Undefined for the push that answers a subscription. */
function describe({ frame }: RawReply): string | undefined {
  const [, kind, ...parts] = [toTree(frame)].flat(2).map((leaf) => String(leaf).replace(/^bulk /, ''));
  if (kind === 'invalidate') return [kind, ...parts.filter((part) => part !== 'array')].join(' ');
  if (kind !== 'pmessage') return undefined;
  const event = parts[1].replace(/^__(sub)?keyevent@(\d+)__/, '$1$2');
  // The fields of a hash table that expire together come in no set order.
  const inOrder = (fields: string) => fields.split(',').sort().join();
  return `${event} ${event.endsWith(':hexpired') ? parts[2].replace(/(?<=\|).*/, inOrder) : parts[2]}`;
}

/** What is compared of the pushes that follow a command. */
export function essenceOfPushes(pushes: string[], [name]: string[], reply: string): string {
  const misses = pushes.filter((push) => push.includes(':keymiss '));
  const others = pushes.filter((push) => !misses.includes(push));
  // Weights are looked up in the order of a hash table.
  if (/^sort/i.test(name)) return [...misses.sort(), ...others].join(', ');
  // Redis's module invalidates a key that it opens for writing, even one that is absent or that it then refuses to change.
  if (/^v(add|rem|setattr)$/i.test(name))
    return pushes.filter((push) => !push.startsWith('invalidate ')).join(', ');
  // Redis tells nobody, not even its replicas, when a string has grown for writes that then all failed.
  const hasOverflowed = /^bitfield$/i.test(name) && reply.includes('_');
  return pushes.filter((push) => !hasOverflowed || !/^(\d+:setbit|invalidate) /.test(push)).join(', ');
}
