import { switchArgument } from '../../arguments';
import type { Feature, InfoFields } from '../../catalog/catalog';
import type { Core } from '../../runtime/core';
import { Executor } from './executor';
import { functionCommand } from './function-command';
import { Libraries } from './libraries';
import { runningCommands } from './running-commands';
import { ScriptCache } from './script-cache';
import { script } from './script-command';
import { BUSY_THRESHOLD, HARD_TIME_LIMIT, MEMORY_LIMIT } from './settings';

function memoryFields(core: Core): InfoFields {
  const scripts = core.peek(ScriptCache);
  const libraries = core.peek(Libraries);
  const scriptVm = scripts?.machine.usedMemory ?? 0;
  const functionVm = libraries?.machine.usedMemory ?? 0;
  const scriptBytes = scripts?.bytes ?? 0;
  const libraryBytes = libraries?.sources().reduce((sum, { length }) => sum + length, 0) ?? 0;
  return {
    used_memory_lua: scriptVm,
    used_memory_vm_eval: scriptVm,
    used_memory_scripts_eval: scriptBytes,
    number_of_cached_scripts: scripts?.size ?? 0,
    number_of_functions: libraries?.functionCount ?? 0,
    number_of_libraries: libraries?.byName.size ?? 0,
    used_memory_vm_functions: functionVm,
    used_memory_vm_total: scriptVm + functionVm,
    used_memory_functions: libraryBytes,
    used_memory_scripts: scriptBytes + libraryBytes,
  };
}

export const scripting: Feature = {
  group: 'scripting',
  commands: [...runningCommands, script, functionCommand],
  settings: [BUSY_THRESHOLD, HARD_TIME_LIMIT, MEMORY_LIMIT],
  debug: [
    {
      name: 'set-disable-deny-scripts',
      arity: 3,
      syntax: '0 | 1',
      summary: 'With 1, lets scripts call the commands that are marked noscript.',
      run({ core, reply }, args) {
        core.use(Executor).allowsEveryCommand = switchArgument(args[2]);
        reply.ok();
      },
    },
  ],
  info: {
    memory: memoryFields,
    stats: (core) => ({ evicted_scripts: core.peek(ScriptCache)?.evictions ?? 0 }),
  },
};
