import type { Extension } from '@russet/keyspace';
import { BLOOM_COMMANDS } from './bloom/commands';
import { BLOOM_SETTINGS } from './bloom/settings';
import { BLOOM } from './bloom/type';
import { COUNT_MIN_COMMANDS } from './count-min/commands';
import { COUNT_MIN } from './count-min/type';
import { CUCKOO_COMMANDS } from './cuckoo/commands';
import { CUCKOO_SETTINGS } from './cuckoo/settings';
import { CUCKOO } from './cuckoo/type';
import { T_DIGEST_COMMANDS } from './t-digest/commands';
import { T_DIGEST } from './t-digest/type';
import { TOP_K_COMMANDS } from './top-k/commands';
import { TOP_K } from './top-k/type';

export { BLOOM, COUNT_MIN, CUCKOO, T_DIGEST, TOP_K };

/** BF.*, CF.*, CMS.*, TOPK.* and TDIGEST.*, as Redis's module `bf` has them. */
export const probabilistic: Extension = {
  name: 'bf',
  version: 80800,
  types: [BLOOM, CUCKOO, COUNT_MIN, TOP_K, T_DIGEST],
  settings: [...BLOOM_SETTINGS, ...CUCKOO_SETTINGS],
  commands: [
    ...BLOOM_COMMANDS,
    ...CUCKOO_COMMANDS,
    ...COUNT_MIN_COMMANDS,
    ...TOP_K_COMMANDS,
    ...T_DIGEST_COMMANDS,
  ],
};
