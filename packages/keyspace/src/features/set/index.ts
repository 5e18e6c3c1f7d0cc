import type { Feature } from '../../catalog/catalog';
import { algebraCommands } from './algebra';
import { countingCommands } from './counting';
import { memberCommands } from './members';
import { samplingCommands } from './sampling';
import { setType } from './type';

export const sets: Feature = {
  group: 'set',
  types: [setType],
  commands: [...memberCommands, ...algebraCommands, ...countingCommands, ...samplingCommands],
};
