import { DEFAULT_MEMORY_LIMIT } from '@russet/lua';
import { integer, memory, setting } from '../../config/setting';

export const BUSY_THRESHOLD = setting({
  name: 'busy-reply-threshold',
  aliases: ['lua-time-limit'],
  type: integer(0),
  default: 5000,
  summary: 'Milliseconds that a script runs before other clients get BUSY. 0 lifts every time limit.',
});

export const HARD_TIME_LIMIT = setting({
  name: 'lua-hard-time-limit',
  type: integer(1),
  default: 5000,
  summary:
    'Milliseconds past busy-reply-threshold that a script which has not written may run without letting other clients in.',
});

export const MEMORY_LIMIT = setting({
  name: 'lua-memory-limit',
  type: memory(2 ** 24, 2 ** 31),
  default: DEFAULT_MEMORY_LIMIT,
  summary: 'The most memory that a Lua script or function may use, or return, unless it has written.',
});
