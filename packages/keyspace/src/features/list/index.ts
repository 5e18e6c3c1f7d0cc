import type { Feature } from '../../catalog/catalog';
import { listDebugging } from './debug';
import { editingCommands } from './editing';
import { movingCommands } from './moving';
import { movingManyCommands } from './moving-many';
import { poppingCommands } from './popping';
import { pushingCommands } from './pushing';
import { readingCommands } from './reading';
import { listType } from './type';

export const lists: Feature = {
  group: 'list',
  types: [listType],
  commands: [
    ...pushingCommands,
    ...poppingCommands,
    ...movingCommands,
    ...movingManyCommands,
    ...readingCommands,
    ...editingCommands,
  ],
  debug: listDebugging,
};
