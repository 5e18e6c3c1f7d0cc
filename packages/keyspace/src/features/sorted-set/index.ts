import type { Feature } from '../../catalog/catalog';
import { addCommands } from './add';
import { algebraCommands } from './algebra';
import { memberCommands } from './members';
import { popCommands } from './pop';
import { rangeCommands } from './ranges';
import { removeCommands } from './remove';
import { samplingCommands } from './sampling';

export const sortedSets: Feature = {
  group: 'sorted-set',
  commands: [
    ...addCommands,
    ...memberCommands,
    ...rangeCommands,
    ...removeCommands,
    ...popCommands,
    ...algebraCommands,
    ...samplingCommands,
  ],
};
