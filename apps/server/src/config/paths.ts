import { resolve } from 'node:path';
import type { Core, Setting } from '@russet/keyspace/host';
import { dir, nativeText } from '@russet/storage';

/** The file that a setting names, or '' for none. A relative path starts from `dir`, as in Redis. */
export function pathOf({ config }: Core, file: Setting<string>): string {
  const name = nativeText(config.get(file));
  return name && resolve(nativeText(config.get(dir)), name);
}
