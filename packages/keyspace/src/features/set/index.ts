import type { Feature } from '../../catalog/catalog';
import { algebraCommands } from './algebra';
import { memberCommands } from './members';
import { samplingCommands } from './sampling';

export const sets: Feature = {
  group: 'set',
  commands: [...memberCommands, ...algebraCommands, ...samplingCommands],
};
