import type { Feature } from '../../catalog/catalog';
import { expiryCommands } from './expiry';
import { keyCommands } from './keys';
import { listingCommands } from './listing';
import { movingCommands } from './moving';
import { object } from './object';

export const generic: Feature = {
  group: 'generic',
  commands: [...keyCommands, ...listingCommands, ...movingCommands, ...expiryCommands, object],
};
