import { DEFAULT_MEMORY_LIMIT } from '@russet/lua';
import { integer, memory, type Setting, setting } from '../../config/setting';
import type { Core } from '../../runtime/core';

/** The settings as fields, since every run reads them. */
export class ScriptSettings {
  busyThreshold = 0;
  hardTimeLimit = 0;
  memoryLimit = 0;

  constructor(private readonly core: Core) {
    this.refresh();
  }

  refresh(): void {
    const { config } = this.core;
    this.busyThreshold = config.get(BUSY_THRESHOLD);
    this.hardTimeLimit = config.get(HARD_TIME_LIMIT);
    this.memoryLimit = config.get(MEMORY_LIMIT);
  }
}

const apply = (core: Core) => core.peek(ScriptSettings)?.refresh();

export const BUSY_THRESHOLD: Setting<number> = setting({
  name: 'busy-reply-threshold',
  aliases: ['lua-time-limit'],
  type: integer(0),
  default: 5000,
  apply,
  summary: 'Milliseconds that a script runs before other clients get BUSY. 0 lifts every time limit.',
});

export const HARD_TIME_LIMIT: Setting<number> = setting({
  name: 'lua-hard-time-limit',
  type: integer(1),
  default: 5000,
  apply,
  summary:
    'Milliseconds past busy-reply-threshold that a script which has not written may run without letting other clients in.',
});

export const MEMORY_LIMIT: Setting<number> = setting({
  name: 'lua-memory-limit',
  type: memory(2 ** 24, 2 ** 31),
  default: DEFAULT_MEMORY_LIMIT,
  apply,
  summary: 'The most memory that a Lua script or function may use, or return, unless it has written.',
});
