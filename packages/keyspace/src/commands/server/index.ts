import type { Feature } from '../../catalog/catalog';
import { commandTable } from './command';
import { configuration } from './config';
import { databases } from './databases';
import { debugging } from './debug';
import { information } from './info';

export const serverFeatures: Feature[] = [information, databases, configuration, commandTable, debugging];
