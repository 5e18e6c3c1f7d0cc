// How a type of value plugs in. index.ts lists those that do.
import { Heap, type Slice } from '@russet/bytes/internals';
import { moduleObjectOf } from '@russet/containers/internals';
import type { ExtensionType, ReadonlyEntry } from '@russet/keyspace/host';
import { readModuleValue, type StoredValue } from '@russet/rdb';
import type { Thresholds } from './headroom';
import type { Dissection, View } from './model';

/** A command as the engine ran it, perhaps inside a script or a transaction. */
export interface RunCommand {
  /** In lower case. */
  name: string;
  group: string;
  /** The name comes first. */
  args: Slice[];
}

/** What has just happened to a value. `inspect` knows only the limits. */
export interface Occasion<Memory = unknown> {
  limits: Thresholds;
  /** The last command that named its key, unless that failed. */
  command?: RunCommand;
  /** What `remember` gave before and after the commands. A new key has no before, and so none. */
  change?: { before: Memory; after: Memory };
}

/** Where to look. */
export interface Spot {
  position: number;
  /** By default the part stays as it is. */
  part?: string;
  /** Whether a search found what is at the position, which is then marked. */
  isFound?: boolean;
}

/** One value. It is used at once and dropped, and reading it leaves no trace in it. */
export interface Specimen<Memory = unknown> {
  dissect(view: View, occasion: Occasion<Memory>): Dissection;
  /** What it takes to tell later what changed: plain data that shares no bytes with the value. */
  remember?(): Memory;
  /** Where `view.sought` is; or else where the change is; or else where the command looked. */
  locate?(view: View, occasion: Occasion<Memory>): Spot | undefined;
}

export interface Anatomist {
  /** The reply of TYPE. */
  type: string;
  /** A value in a running engine, with the buckets, levels and spare bytes that no dump has. */
  live(entry: ReadonlyEntry): Specimen;
  /** A value as a file or DUMP has it. */
  stored(value: StoredValue, encoding: string): Specimen;
}

/** For an extension's type. A stored value is loaded by the type itself, into a heap of its own. */
export function extensionAnatomist<Value extends Shown, Shown>(
  type: ExtensionType<Value, Shown>,
  specimenOf: (value: Value) => Specimen,
): Anatomist {
  const load = ({ body }: StoredValue) =>
    readModuleValue(
      body,
      (input) => type.load(input, new Heap()),
      () => {},
    );
  return {
    type: type.name,
    live: (entry) => specimenOf((moduleObjectOf(entry) as unknown as { value: Value }).value),
    stored: (value) => specimenOf(load(value)),
  };
}

/** The name that the user is looking for, or that one of `commands` has just looked up after its key. */
export function soughtBy({ sought }: View, { command }: Occasion, commands: RegExp): Slice | undefined {
  return sought ?? (command && commands.test(command.name) ? command.args[2] : undefined);
}
