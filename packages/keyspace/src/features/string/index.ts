import type { Feature } from '../../catalog/catalog';
import { conditionCommands } from './conditions';
import { counterCommands } from './counters';
import { getCommands } from './get';
import { increx } from './increx';
import { lcs } from './lcs';
import { multipleCommands } from './multiple';
import { rangeCommands } from './ranges';
import { setCommands } from './set';
import { stringType } from './type';

export const strings: Feature = {
  group: 'string',
  types: [stringType],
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
