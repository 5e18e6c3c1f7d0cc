import { type Core, requirePass } from '@russet/keyspace/host';
import type { Directive } from '../config/directives';
import { Listeners } from '../network/listeners';

/** Users keep only hashes, so a password in a `user` line is read from the line. */
function defaultPassword({ config }: Core, directives: Directive[]): string {
  const rules = directives.find(({ name, values }) => name === 'user' && values[0] === 'default')?.values;
  return rules === undefined
    ? config.get(requirePass)
    : (rules.filter((rule) => rule.startsWith('>')).at(-1) ?? '').slice(1);
}

/** How a client reaches this server and logs in. With no port, it is the path of the Unix socket. */
export function redisUrl(core: Core, directives: Directive[]): string {
  const [address] = core.use(Listeners).addresses;
  const password = defaultPassword(core, directives).replace(
    /[^\w.~-]/g,
    (byte) => `%${Buffer.from(byte, 'latin1').toString('hex')}`,
  );
  if (password === '') return address;
  return /^rediss?:\/\//.test(address)
    ? address.replace('//', `//default:${password}@`)
    : `${address}?password=${password}`;
}
