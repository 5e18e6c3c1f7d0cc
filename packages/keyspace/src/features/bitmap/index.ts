import type { Feature } from '../../catalog/catalog';
import { bitfieldCommands } from './bitfield';
import { bitop } from './bitop';
import { bitCommands } from './bits';

export const bitmaps: Feature = { group: 'bitmap', commands: [...bitCommands, bitop, ...bitfieldCommands] };
