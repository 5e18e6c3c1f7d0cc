import type { Slice } from '@russet/bytes';
import type { Addition } from '../../catalog/additions';
import { failure } from '../../errors';

/** Of a command with a `script`. Redis 6.2 hands the line to Lua. */
export const SHEBANGS: Addition = {
  since: '7.0.0',
  isUsed: (_, named) => (named.get('script') as Slice).latin1().startsWith('#!'),
  refusal: () => failure("Error compiling script (new function): user_script:1: unexpected symbol near '#'"),
};
