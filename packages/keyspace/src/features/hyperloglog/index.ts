import type { Feature } from '../../catalog/catalog';
import { countingCommands } from './counting';
import { debuggingCommands } from './debugging';
import { sparseMaxBytes } from './sketches';

export const hyperLogLogs: Feature = {
  group: 'hyperloglog',
  commands: [...countingCommands, ...debuggingCommands],
  settings: [sparseMaxBytes],
};
