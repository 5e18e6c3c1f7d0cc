// What a package declares to add commands, types and settings to an engine. docs/extensions.md is the guide.

import type { Heap, Int64, Slice } from '@russet/bytes/internals';
import type { ModuleReader, ModuleWriter } from '@russet/rdb';
import type { ReplyWriter } from '@russet/resp';
import type { ValueDigest } from '../catalog/value-type';
import type { Argument } from '../embed/argument-encoder';

export interface Extension {
  /** Also the ACL category of its commands. */
  name: string;
  commands?: ExtensionCommand[];
  // biome-ignore lint/suspicious/noExplicitAny: each type has its own kind of value
  types?: ExtensionType<any, any>[];
  settings?: ExtensionSetting[];
}

export interface ExtensionCommand {
  name: string;
  /** The number of arguments with the name; negative means at least that many. */
  arity: number;
  /** Redis's command flags, such as `'write denyoom fast'` or `'readonly'`. */
  flags: string;
  /** Where its keys are. `last` is by default `first`, and counts from the end if it is negative. */
  keys?: { first: number; last?: number; step?: number; flags?: string }[];
  /** The arguments as Redis's manual writes them: `key value [NX | XX]`. */
  syntax?: string;
  summary: string;
  /** Writes one reply, or throws a `ReplyError` before it changes anything. `args` are valid only during the call. */
  run(call: Call, args: readonly Slice[]): void;
}

/** What a running command can do. Every key that it opens for writing counts as changed. */
export interface Call {
  readonly reply: ReplyWriter;
  /** In Unix milliseconds. It stands still during a transaction or a script. */
  readonly now: number;
  /** The engine's slab heap, for data that should not be JavaScript objects. */
  readonly heap: Heap;
  /** Undefined if there is no such key. A key of another type is a WRONGTYPE error. */
  read<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>): View | undefined;
  /** As `read`, for changing the value in place. */
  write<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>): Value | undefined;
  /** Creates or replaces a key, which then owns the value. */
  store<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>, value: Value): Value;
  /** Says whether there was such a key. */
  delete(key: Slice): boolean;
  /** Sends this to the AOF and replicas in place of the command, whose result depends on time, chance or a setting. */
  propagate(...command: Argument[]): void;
  setting(setting: ExtensionSetting<number>): number;
  setting(setting: ExtensionSetting<boolean>): boolean;
  setting(setting: ExtensionSetting<string>): string;
  /** Reads an argument, or ends the command with Redis's error. */
  integer(argument: Slice): Int64;
  double(argument: Slice): number;
}

/** `View` is what commands that only read get. */
export interface ExtensionType<Value extends View, View = Readonly<Value>> {
  /** Nine of `A-Z a-z 0-9 - _`, as Redis's module format needs. It is the reply of TYPE. */
  name: string;
  /** Of what `save` writes, from 0 to 1023. A file with a higher one is refused. */
  version: number;
  save(value: View, output: ModuleWriter): void;
  /** Reads what `save` wrote in `input.version`. The bytes may come from anyone: throw to refuse them. */
  load(input: ModuleReader, heap: Heap): Value;
  /** About how many bytes the value holds outside the slab heap. It is asked after each write, so it must be quick. */
  memory(value: View): number;
  /** The reply of OBJECT ENCODING; by default `raw`. */
  encoding?(value: View): string;
  /** By default the value is saved and loaded. */
  copy?(value: View, heap: Heap): Value;
  /** For DEBUG DIGEST; by default of what `save` writes. */
  digest?(value: View, digest: ValueDigest): void;
  /** The value's layout as plain data, for `describe(key)`. */
  describe?(value: View): object;
  /** For a value with blocks in the slab heap. */
  blocks?: {
    bytes(value: View): number;
    /** Frees about `budget` of them, and says whether all are gone. */
    release(value: Value, budget: number): boolean;
    /** Moves about `budget` of those that `heap.shouldMove`, and says whether a whole pass has ended. */
    compact(value: Value, budget: number): boolean;
  };
}

/** Its type is that of its default: a whole number, yes or no, or text. */
export interface ExtensionSetting<Value = number | boolean | string> {
  name: string;
  default: Value;
  min?: number;
  max?: number;
  summary: string;
}
