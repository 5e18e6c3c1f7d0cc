import type { Feature } from '../../catalog/catalog';

export const hashes: Feature = { group: 'hash', commands: [] };
