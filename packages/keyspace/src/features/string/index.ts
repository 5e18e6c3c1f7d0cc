import type { Feature } from '../../catalog/catalog';
import { conditionCommands } from './conditions';
import { counterCommands } from './counters';
import { getCommands } from './get';
import { increx } from './increx';
import { lcs } from './lcs';
import { multipleCommands } from './multiple';
import { rangeCommands } from './ranges';
import { setCommands } from './set';

export const strings: Feature = {
  group: 'string',
  commands: [
    ...getCommands,
    ...setCommands,
    ...multipleCommands,
    ...conditionCommands,
    ...rangeCommands,
    ...counterCommands,
    increx,
    lcs,
  ],
};
