import type { Slice } from '@russet/bytes';
import type { Client } from '../runtime/client';
import type { Version } from '../version';
import type { Addition } from './additions';
import { findKeysBySpecs, type KeySpec, type KeyUse } from './key-specs';

/** A command as it is declared. This drives dispatch, COMMAND, ACL, the shell's hints and the docs. */
export interface CommandSpec {
  /** In lower case. */
  name: string;
  /** For replies and errors, where a module of Redis spells the name otherwise. */
  shownName?: string;
  /** The first Redis that has it. */
  since: Version;
  /** What Redis has added to it since 6.2, which `redis-version` takes away. */
  additions?: Addition[];
  /** The number of arguments with the name; negative means at least that many. */
  arity: number;
  /** Names from `FLAG_NAMES`, separated by spaces. `movablekeys` is derived. */
  flags?: string;
  /** For COMMAND INFO, where Redis's own understate what the command does. */
  shownFlags?: string;
  /** ACL categories besides those that the flags and the group imply. */
  categories?: string;
  /** In place of those and of any that are implied, as Redis's modules list theirs. */
  onlyCategories?: string;
  /** Hints for cluster clients. */
  tips?: string;
  keys?: KeySpec[];
  /** The arguments as Redis's manual writes them: `key value [NX | XX] [EX seconds] field [field ...]`. */
  syntax?: string;
  /** The shape of its reply in RESP2, such as `text?` or `COUNT: int[]; int?`. CONTRIBUTING.md has the notation. */
  reply: string;
  summary: string;
  subcommands?: CommandSpec[];
  /** `args[0]` is the name. The slices are valid only during the call. */
  run?(client: Client, args: Slice[]): void;
  /** For keys that `keys` cannot describe. Undefined means that the arguments are wrong. */
  findKeys?(args: Slice[]): KeyUse[] | undefined;
  /** The indexes of arguments to keep out of MONITOR and SLOWLOG. */
  secretArguments?(client: Client, args: Slice[]): number[];
  /** The flags to admit one call by, where they depend on the arguments or the client. */
  flagsFor?(client: Client, args: Slice[], declared: number): number;
}

export enum Flag {
  Write = 1 << 0,
  ReadOnly = 1 << 1,
  DenyOom = 1 << 2,
  Module = 1 << 3,
  Admin = 1 << 4,
  PubSub = 1 << 5,
  NoScript = 1 << 6,
  Blocking = 1 << 7,
  Loading = 1 << 8,
  Stale = 1 << 9,
  SkipMonitor = 1 << 10,
  SkipSlowlog = 1 << 11,
  Asking = 1 << 12,
  Fast = 1 << 13,
  NoAuth = 1 << 14,
  NoMandatoryKeys = 1 << 15,
  NoAsyncLoading = 1 << 16,
  NoMulti = 1 << 17,
  MovableKeys = 1 << 18,
  AllowBusy = 1 << 19,
  // COMMAND INFO does not show the rest.
  /** Can reach the write feed without being a write, as PUBLISH and EVAL do. */
  MayReplicate = 1 << 20,
  /** Runs at once inside MULTI. */
  NotQueued = 1 << 21,
  /** Expires keys that it was not asked about, which need not reach the feed as one transaction. */
  ArbitraryKeys = 1 << 22,
}

/** By bit. */
export const FLAG_NAMES =
  `write readonly denyoom module admin pubsub noscript blocking loading stale skip_monitor skip_slowlog
  asking fast no_auth no_mandatory_keys no_async_loading no_multi movablekeys allow_busy may_replicate not_queued
  arbitrary_keys`.split(/\s+/);

export const ACL_CATEGORIES =
  `keyspace read write set sortedset list hash string array bitmap hyperloglog geo stream pubsub
  admin fast slow blocking dangerous connection transaction scripting`.split(/\s+/);

const GROUP_CATEGORIES: Record<string, string> = {
  generic: 'keyspace',
  'sorted-set': 'sortedset',
  transactions: 'transaction',
  // These two have commands outside the category of the same name.
  pubsub: '',
  server: '',
  module: '',
};

const FLAG_CATEGORIES: [Flag, string][] = [
  [Flag.Write, 'write'],
  [Flag.Admin, 'admin dangerous'],
  [Flag.PubSub, 'pubsub'],
  [Flag.Blocking, 'blocking'],
];

export function words(list = ''): string[] {
  return list.split(' ').filter((word) => word !== '');
}

/** A command in a catalog. All have one shape, whichever fields their specs left out. */
export class Command {
  readonly name: string;
  /** `get`, or `config|get`. */
  readonly fullName: string;
  readonly arity: number;
  readonly flags: number;
  readonly keys: readonly KeySpec[];
  readonly run: CommandSpec['run'];
  readonly flagsFor: CommandSpec['flagsFor'];
  readonly subcommands: Command[] = [];

  constructor(
    readonly spec: CommandSpec,
    readonly group: string,
    /** Its place in `Catalog.all`. */
    readonly id: number,
    readonly parent: Command | undefined,
  ) {
    this.name = spec.name;
    this.fullName = parent === undefined ? spec.name : `${parent.name}|${spec.name}`;
    this.arity = spec.arity;
    this.keys = spec.keys ?? [];
    this.run = spec.run;
    this.flagsFor = spec.flagsFor;
    this.flags = flagsNamed(spec.flags) | (this.keys.some(isMovable) ? Flag.MovableKeys : 0);
  }

  get shownName(): string {
    return this.spec.shownName ?? this.fullName;
  }

  is(flag: Flag): boolean {
    return (this.flags & flag) !== 0;
  }

  acceptsCount(count: number): boolean {
    return this.arity < 0 ? count >= -this.arity : count === this.arity;
  }

  findKeys(args: Slice[]): KeyUse[] | undefined {
    return this.spec.findKeys === undefined ? findKeysBySpecs(this.keys, args) : this.spec.findKeys(args);
  }

  /** A leading minus in the spec takes away a category that would be implied. */
  categories(): string[] {
    const isBareContainer = this.run === undefined;
    const implied = [
      ...words(this.spec.categories),
      isBareContainer ? '' : (GROUP_CATEGORIES[this.group] ?? this.group),
      ...FLAG_CATEGORIES.flatMap(([flag, categories]) => (this.is(flag) ? words(categories) : [])),
      this.is(Flag.ReadOnly) && this.group !== 'scripting' ? 'read' : '',
      this.is(Flag.Fast) ? 'fast' : 'slow',
    ];
    const { onlyCategories } = this.spec;
    const names = onlyCategories === undefined ? implied : words(onlyCategories);
    const named = words(onlyCategories ?? this.spec.categories).filter((name) => !name.startsWith('-'));
    const known = new Set([...ACL_CATEGORIES, ...named]);
    return [...known].filter((name) => names.includes(name) && !names.includes(`-${name}`));
  }
}

function isMovable({ begin, find }: KeySpec): boolean {
  return begin.type !== 'index' || find.type !== 'range';
}

/** Hundreds of commands share a few dozen lists, and all are read before the first reply. */
const flagsByList = new Map<string, number>();

function flagsNamed(list = ''): number {
  const flags = flagsByList.get(list) ?? words(list).reduce((flags, name) => flags | flagNamed(name), 0);
  flagsByList.set(list, flags);
  return flags;
}

function flagNamed(name: string): number {
  const bit = FLAG_NAMES.indexOf(name);
  if (bit < 0) throw new Error(`Unknown command flag: ${name}`);
  return 1 << bit;
}
