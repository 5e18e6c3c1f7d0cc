import type { Feature } from '../../catalog/catalog';
import { deadlineCommands } from './deadlines';
import { FieldExpiry } from './field-expiry';
import { getAndSetCommands } from './get-and-set';
import { himport } from './importing';
import { incrementCommands } from './increments';
import { readingCommands } from './reading';
import { hashType } from './type';
import { walkingCommands } from './walking';
import { writingCommands } from './writing';

export const hashes: Feature = {
  group: 'hash',
  types: [hashType],
  commands: [
    ...readingCommands,
    ...writingCommands,
    ...incrementCommands,
    ...walkingCommands,
    ...deadlineCommands,
    ...getAndSetCommands,
    himport,
  ],
  start: (core) => core.use(FieldExpiry),
};
