// What a package declares to add commands, types and settings to an engine. docs/extensions.md is the guide.

import type { Heap, Int64, Slice } from '@russet/bytes/internals';
import type { ModuleImage, ModuleReader, ModuleWriter } from '@russet/rdb';
import type { ReplyWriter } from '@russet/resp';
import type { ValueDigest } from '../catalog/value-type';
import type { Argument } from '../embed/argument-encoder';
import type { Version } from '../version';

export interface Extension {
  /** As MODULE LIST shows it. In lower case it is the ACL category of the commands that name none. */
  name: string;
  /** For MODULE LIST; by default 1. */
  version?: number;
  commands?: ExtensionCommand[];
  // biome-ignore lint/suspicious/noExplicitAny: each type has its own kind of value
  types?: ExtensionType<any, any>[];
  settings?: ExtensionSetting<unknown>[];
}

export interface ExtensionCommand {
  name: string;
  /** How replies and errors spell it; by default in lower case. */
  shownName?: string;
  /** The number of arguments with the name; negative means at least that many. */
  arity: number;
  /** Redis's command flags, such as `'write denyoom fast'` or `'readonly'`. */
  flags?: string;
  /** What COMMAND INFO shows, where Redis's own flags understate what the command does. */
  shownFlags?: string;
  /** All its ACL categories, such as `'write fast bloom'`. By default those of its flags, and the extension's name. */
  categories?: string;
  /** Hints for cluster clients. */
  tips?: string;
  /**
   * Where its keys are. `last` is by default `first`, and counts from the end if it is negative.
   * The argument at `countAt` says how many keys follow it.
   */
  keys?: (({ first: number; last?: number; step?: number } | { countAt: number }) & { flags?: string })[];
  /** The arguments as Redis's manual writes them: `key value [NX | XX]`. */
  syntax?: string;
  /** The shape of its reply in RESP2, such as `int[]`, in the notation of CONTRIBUTING.md. */
  reply?: string;
  summary: string;
  /** The keyspace event for each key that it changes: by default its name; `false` for none. */
  event?: string | false;
  /** An older `redis-version` takes it away. */
  since?: Version;
  /** Words of its syntax that an older `redis-version` refuses, with `error` or as a syntax error. */
  additions?: { since: Version; options: string; error?: string }[];
  /** Writes one reply, or throws a `ReplyError` before it changes anything. `args` are valid only during the call. */
  run(call: Call, args: readonly Slice[]): void;
}

/** The engine, as any part of an extension sees it. */
export interface ExtensionHost {
  /** The engine's slab heap, for data that should not be JavaScript objects. */
  readonly heap: Heap;
  /** This engine's instance of a class, made on first use: an index, say, or room to work in. */
  use<State>(State: new () => State): State;
  setting(setting: ExtensionSetting<number>): number;
  setting(setting: ExtensionSetting<boolean>): boolean;
  setting<Value>(setting: ExtensionSetting<Value>): Value;
}

/** A look at one database that leaves no trace: no hit or miss, no event, no use of a key. */
export interface KeysView extends ExtensionHost {
  readonly database: number;
  /** Undefined if there is no such key, or it has another type. */
  find<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>): View | undefined;
  /** The database in which `key` now holds this very value, if any does. */
  locate(key: Slice, value: unknown): number | undefined;
}

/** The keys of one database. */
export interface Keys extends KeysView {
  /** Undefined if there is no such key. A key of another type is a WRONGTYPE error. */
  read<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>): View | undefined;
  /** As `read`, for changing the value in place. */
  write<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>): Value | undefined;
  /** The reply of TYPE, or undefined. It counts as no hit, miss or use of the key. */
  typeOf(key: Slice): string | undefined;
}

/** What a running command can do. Every key that it opens for writing counts as changed. */
export interface Call extends Keys {
  readonly reply: ReplyWriter;
  /** In Unix milliseconds. It stands still during a transaction or a script. */
  readonly now: number;
  /** Whether the command comes from a primary or an AOF, so that no limit set here may refuse it. */
  readonly isReplaying: boolean;
  /** This database and, in a cluster, that of every other shard: for a command that searches all keys. */
  readonly shards: readonly KeysView[];
  /** Whether a cluster keeps two keys together. Outside one it is always so. */
  sharesSlot(key: Slice, other: Slice): boolean;
  /** Creates or replaces a key, which then owns the value. */
  store<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>, value: Value): Value;
  /** Says whether there was such a key. */
  delete(key: Slice): boolean;
  /**
   * Takes back one `write` that changed nothing. If none is left, nothing goes to the AOF or replicas.
   * With `'touched'`, WATCH and client-side caches hear of it all the same.
   */
  unchanged(key: Slice, but?: 'touched'): void;
  /** Sends this keyspace event once the command is over, even if it is refused, in place of the usual one for that key. */
  notify(key: Slice, event: string, eventClass?: 'module' | 'generic'): void;
  /** Whether ACL lets the caller at a key. Ask for each that the command's `keys` do not cover. */
  mayRead(key: Slice): boolean;
  mayWrite(key: Slice): boolean;
  /** Before a large allocation: ends the command with OOM if that alone is over `maxmemory`, or cannot be had. */
  reserve(bytes: number): void;
  /**
   * Sends this to the AOF and replicas in place of the command, whose result depends on time, chance or a setting.
   * Several calls make one transaction.
   */
  propagate(...command: Argument[]): void;
  /** The same, for a list that may be too long to spread. */
  propagateAll(command: readonly (Argument | Slice)[]): void;
  /** Whether an AOF or a replica listens. Ask before building a command that costs something. */
  readonly isPropagating: boolean;
  /** A whole number below `limit`, repeatable under the engine's `seed`. A replay draws other numbers. */
  random(limit: number): number;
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
  /** The version to write into a file for an older Redis, if that is lower. `save` sees it as `output.version`. */
  versionFor?(rdbVersion: number): number;
  save(value: View, output: ModuleWriter): void;
  /**
   * For a large value, which a background save then writes in slices: the value as it is now, taken in a moment.
   * Until the image is closed the value may change and be compacted, but is not released. It has one image at a time.
   */
  image?(value: Value): ModuleImage;
  /** Reads what `save` wrote in `input.version`. The bytes may come from anyone: free any blocks, and throw. */
  load(input: ModuleReader, heap: Heap): Value;
  /** About how many bytes of JavaScript objects the value is. It is asked after each write, so it must be quick. */
  memory(value: View): number;
  /** The same for its typed arrays, which count toward `maxmemory` but not toward Node's heap. */
  buffers?(value: View): number;
  /** The reply of OBJECT ENCODING; by default `raw`. */
  encoding?(value: View): string;
  /** By default the value is saved and loaded. With `false`, COPY is refused. */
  copy?: ((value: View, heap: Heap) => Value) | false;
  /** For DEBUG DIGEST; by default of what `save` writes. */
  digest?(value: View, digest: ValueDigest): void;
  /** The value's layout as plain data, for `describe(key)`. */
  describe?(value: View): object;
  /**
   * What the value holds, for `russet rdb json` and `diff`: null, booleans, numbers, bigints, text, bytes as
   * `Uint8Array`, plain objects, `{ rawJSON: bytes }` for one line of JSON text, and arrays or any other iterable.
   */
  contents?(value: View): unknown;
  /** Throws if an invariant of the value is broken. Tests and fuzzers call it. */
  check?(value: View): void;
  /** The value has a new key: by `store`, RESTORE, RENAME, MOVE, COPY or a load. `clone()` the key to keep it. */
  placed?(value: Value, key: Slice, host: ExtensionHost): void;
  /** After `placed`, on RENAME: for values that name each other. What it writes is not reported as a change. */
  renamed?(value: Value, from: Slice, to: Slice, keys: Keys): void;
  /** The value is about to be freed, which may be well after its key went: `locate` knows at once. */
  removed?(value: Value, host: ExtensionHost): void;
  /**
   * Lets a small value be nothing but bytes beside its key, as a listpack is. It then is another object in each
   * command, so the type can have none of the three hooks above, and `locate` does not find it.
   */
  flat?: {
    /** All of a value, or undefined if it is large or has an open image. It is asked after a load and after each write. */
    bytes(value: View): Slice | undefined;
    /** The value, only to be read, until the command ends or writes the key. For a write the engine takes a `copy`. */
    open(bytes: Slice, heap: Heap): View;
  };
  /** For a value with blocks in the slab heap. */
  blocks?: {
    bytes(value: View): number;
    /** Frees about `budget` of them, and says whether all are gone. */
    release(value: Value, budget: number): boolean;
    /** Moves about `budget` of those that `heap.shouldMove`, and says whether a whole pass has ended. */
    compact(value: Value, budget: number): boolean;
  };
}

/** Without `parse`, its type is that of its default: a whole number, yes or no, or text. */
export interface ExtensionSetting<Value = number | boolean | string> {
  name: string;
  default: Value;
  min?: number;
  max?: number;
  /** The only words that it takes, in lower case. */
  choices?: readonly string[];
  /** Throws an `Error` whose message is the cause. */
  parse?(text: string): Value;
  /** For a limit that depends on other settings: it runs once all are set, and its `Error` undoes the change. */
  verify?(value: Value, host: ExtensionHost): void;
  /** For CONFIG GET; by default `String`. */
  format?(value: Value): string;
  /** CONFIG SET refuses it. */
  fixed?: boolean;
  summary: string;
}
