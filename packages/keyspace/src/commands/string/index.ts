import type { Feature } from '../../catalog/catalog';
import { get } from './get';
import { set } from './set';

export const strings: Feature = { group: 'string', commands: [get, set] };
