import type { Feature } from '../../catalog/catalog';

export const dumps: Feature = { group: 'generic', commands: [] };
