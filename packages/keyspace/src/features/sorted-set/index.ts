import type { Feature } from '../../catalog/catalog';
import { addCommands } from './add';
import { algebraCommands } from './algebra';
import { memberCommands } from './members';
import { popCommands } from './pop';
import { rangeCommands } from './ranges';
import { removeCommands } from './remove';
import { samplingCommands } from './sampling';
import { sortedSetType } from './type';

export const sortedSets: Feature = {
  group: 'sorted-set',
  types: [sortedSetType],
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
