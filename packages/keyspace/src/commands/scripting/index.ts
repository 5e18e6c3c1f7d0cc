import type { Feature } from '../../catalog/catalog';

export const scripting: Feature = { group: 'scripting', commands: [] };
