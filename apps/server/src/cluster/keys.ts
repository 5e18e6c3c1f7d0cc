import { Slice } from '@russet/bytes';
import {
  Client,
  type Command,
  type Core,
  entryReader,
  execute,
  linkedPayloadOf,
  slotOf,
} from '@russet/keyspace/host';

/** A node's keys in the slots that pass a test. No index is kept by slot, so this walks them all. */
export function keysIn({ databases: [{ table }] }: Core, isWanted: (slot: number) => boolean): Slice[] {
  const open = entryReader(table);
  const keys: Slice[] = [];
  table.dict.forEach((ref) => {
    const key = open(ref).key();
    if (isWanted(slotOf(key))) keys.push(key.clone());
  });
  return keys;
}

/** Gives `target` a copy of each key, with its deadline. If one cannot be copied, none is. */
export function copyKeys(source: Core, target: Core, keys: Slice[]): void {
  const restore = runnerOf(target, 'restore');
  const copied: Slice[] = [];
  try {
    for (const key of keys) {
      const parcel = source.atomically(() => {
        const entry = source.databases[0].find(key);
        return entry && [`${entry.deadline ?? 0}`, linkedPayloadOf(source, entry)];
      });
      if (parcel === undefined) continue;
      restore(key, ...parcel, 'ABSTTL', 'REPLACE');
      copied.push(key);
    }
  } catch (cause) {
    deleteKeys(target, copied);
    throw new Error(`The keys could not be moved: ${(cause as Error).message}`, { cause });
  }
}

export function deleteKeys(core: Core, keys: Slice[]): void {
  const del = runnerOf(core, 'del');
  for (const key of keys) del(key);
}

/** As a command, a change reaches replicas, watchers and subscribers. As if from a file, it is refused by nothing. */
function runnerOf(core: Core, name: string): (...args: (Slice | string)[]) => void {
  const client = new Client(core, 'aof');
  const command = core.catalog.named(name) as Command;
  return (...args) => {
    client.reply.clear();
    const slices = [name, ...args].map((arg) => (typeof arg === 'string' ? Slice.fromLatin1(arg) : arg));
    const thrown = execute(client, command, slices);
    if (thrown !== undefined) throw thrown;
  };
}
