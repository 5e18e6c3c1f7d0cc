import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { ReadonlyEntry } from '../../data/entry';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import type { Version } from '../../version';

const POLICY_NOTE =
  'Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.';

function property(
  name: string,
  since: Version,
  reply: string,
  summary: string,
  respond: (client: Client, entry: ReadonlyEntry) => void,
): CommandSpec {
  return {
    name,
    since,
    arity: 3,
    flags: 'readonly',
    tips: 'nondeterministic_output',
    keys: [keyAt(2, 'RO')],
    syntax: 'key',
    reply,
    summary,
    run(client, args) {
      // It counts as a hit or a miss, but sends no `keymiss`.
      const entry = client.db.find(args[2]);
      client.core.stats[entry === undefined ? 'keyspaceMisses' : 'keyspaceHits']++;
      if (entry === undefined) client.reply.null();
      else respond(client, entry);
    },
  };
}

export const object: CommandSpec = {
  name: 'object',
  since: '2.2.3',
  arity: -2,
  reply: 'subcommand',
  summary: 'Shows how a value is held.',
  subcommands: [
    property(
      'encoding',
      '2.2.3',
      'text?',
      'Names the structure that holds the value.',
      ({ core, reply }, entry) => reply.text(core.catalog.types.of(entry).encodingName(entry)),
    ),
    property(
      'refcount',
      '2.2.3',
      'int?',
      'Counts the references to the value: 1, since values are never shared.',
      ({ reply }) => reply.integer(1),
    ),
    property(
      'idletime',
      '2.2.3',
      'int?',
      'Tells the seconds since the key was last used.',
      ({ core, reply }, entry) => {
        if (core.access.countsFrequency) {
          throw failure(`An LFU maxmemory policy is selected, idle time not tracked. ${POLICY_NOTE}`);
        }
        reply.integer(core.access.idleSeconds(entry));
      },
    ),
    property(
      'freq',
      '4.0.0',
      'int?',
      "Tells the key's logarithmic use counter.",
      ({ core, reply }, entry) => {
        if (!core.access.countsFrequency) {
          throw failure(
            `An LFU maxmemory policy is not selected, access frequency not tracked. ${POLICY_NOTE}`,
          );
        }
        reply.integer(core.access.frequency(entry));
      },
    ),
  ],
};
