import type { Feature } from '../../catalog/catalog';
import { pointCommands } from './points';
import { searchCommands } from './search';

export const geo: Feature = { group: 'geo', commands: [...pointCommands, ...searchCommands] };
