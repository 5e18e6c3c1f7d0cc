import type { InfoFields } from '../catalog/catalog';
import type { Core } from './core';

/** Later features override the fields of earlier ones, as a server's replication does the engine's. */
export function infoFields(core: Core, section: string): InfoFields {
  // redis-cli and many scripts take the first field whose name starts with `used_memory`.
  const first = section === 'memory' ? { used_memory: 0 } : {};
  return Object.assign(first, ...core.catalog.features.map(({ info }) => info?.[section]?.(core)));
}
