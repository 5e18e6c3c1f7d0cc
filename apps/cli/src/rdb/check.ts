import { print } from '../common/output';
import { displayName, formatBytes, formatCount, plural } from '../common/text';
import { auxName, ModuleValues } from './module-values';
import type { Source } from './source';

const SHOWN_AUX_FIELDS = new Map([
  ['redis-ver', 'Redis'],
  ['valkey-ver', 'Valkey'],
]);

/** Reads and validates every record. Damage is thrown, with its offset and cause. */
export async function check(source: Source): Promise<void> {
  const facts: string[] = [];
  const databases = new Map<number, { keys: number; expiring: number }>();
  const moduleValues = new ModuleValues();
  const moduleKeys = new Map<string, number>();
  const unknown = new Set<string>();
  let functions = 0;
  await source.read('Checking', (record) => {
    if (record.kind === 'key') {
      let counts = databases.get(record.db);
      if (!counts) {
        counts = { keys: 0, expiring: 0 };
        databases.set(record.db, counts);
      }
      counts.keys++;
      if (record.expiresAt !== undefined) counts.expiring++;
      const { module } = record.value;
      if (module === undefined) return;
      moduleKeys.set(module.name, (moduleKeys.get(module.name) ?? 0) + 1);
      if (moduleValues.knows(record.value)) moduleValues.open(record, () => {});
      else unknown.add(module.name);
    } else if (record.kind === 'header') {
      facts.push(`RDB version ${record.version}`);
    } else if (record.kind === 'aux' && SHOWN_AUX_FIELDS.has(record.name.latin1())) {
      facts.push(`from ${SHOWN_AUX_FIELDS.get(record.name.latin1())} ${displayName(record.value.view())}`);
    } else if (record.kind === 'function') {
      functions++;
    } else if (record.kind === 'module-aux') {
      unknown.add(auxName(record));
    } else if (record.kind === 'end') {
      facts.push(
        formatBytes(record.offset + record.size),
        record.checksum === undefined ? 'no checksum' : 'checksum matches',
      );
    }
  });
  const lines = [`OK: ${facts.join(', ')}`];
  for (const [db, { keys, expiring }] of databases) {
    lines.push(`db ${db}: ${plural(keys, 'key')}, ${formatCount(expiring)} with an expiry`);
  }
  if (databases.size === 0) lines.push('no keys');
  if (functions > 0) lines.push(`function libraries: ${functions}`);
  const types = Array.from(moduleKeys, ([name, keys]) => `${formatCount(keys)} ${name}`);
  if (types.length > 0) lines.push(`keys of modules' types: ${types.join(', ')}`);
  if (unknown.size > 0) lines.push(`module data, checked only for its framing: ${[...unknown].join(', ')}`);
  await print(`${lines.join('\n')}\n`);
}
