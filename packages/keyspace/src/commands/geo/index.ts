import type { Feature } from '../../catalog/catalog';

export const geo: Feature = { group: 'geo', commands: [] };
