import { Slice } from '@russet/bytes';
import { splitArguments } from '@russet/resp';
import { Flag } from '../../catalog/command';
import { failure } from '../../errors';

export enum ScriptFlag {
  NoWrites = 1 << 0,
  AllowOom = 1 << 1,
  AllowStale = 1 << 2,
  NoCluster = 1 << 3,
  AllowCrossSlotKeys = 1 << 4,
  /** Upstash's; see key-locking.ts. */
  KeyLocking = 1 << 5,
  /** The script has no shebang, so nothing is known of it and each command is checked as it comes. */
  Undeclared = 1 << 6,
}

/** By bit. */
export const SCRIPT_FLAG_NAMES = [
  'no-writes',
  'allow-oom',
  'allow-stale',
  'no-cluster',
  'allow-cross-slot-keys',
  'allow-key-locking',
];

function hasShebang({ bytes, start, length }: Slice): boolean {
  return length >= 2 && bytes[start] === 0x23 && bytes[start + 1] === 0x21;
}

/** The code after the shebang keeps that line's end, so that its lines keep their numbers. */
export function codeOf(source: Slice): Slice {
  return hasShebang(source)
    ? new Slice(source.bytes, source.start + source.view().indexOf(10), source.end)
    : source;
}

function shebangWords(source: Slice, unended: string, unbalanced = unended): string[] {
  const length = source.view().indexOf(10);
  if (length < 0) throw failure(unended);
  const words = splitArguments(new Slice(source.bytes, source.start, source.start + length));
  if (words === undefined) throw failure(unbalanced);
  return words.map((word) => word.latin1());
}

/** Reads `#!lua flags=no-writes,allow-stale`. */
export function scriptFlagsOf(source: Slice): number {
  if (!hasShebang(source)) return ScriptFlag.Undeclared;
  const [engine, ...options] = shebangWords(
    source,
    'Invalid script shebang',
    'Invalid engine in script shebang',
  );
  if (engine !== '#!lua') throw failure(`Unexpected engine in script shebang: ${engine}`);
  let flags = 0;
  for (const option of options) {
    if (!option.startsWith('flags=')) throw failure(`Unknown lua shebang option: ${option}`);
    for (const name of option === 'flags=' ? [] : option.slice('flags='.length).split(',')) {
      if (!SCRIPT_FLAG_NAMES.includes(name)) throw failure(`Unexpected flag in script shebang: ${name}`);
      flags |= 1 << SCRIPT_FLAG_NAMES.indexOf(name);
    }
  }
  return flags;
}

export const BAD_NAME =
  'Library names can only contain letters, numbers, or underscores(_) and must be at least one character long';

export function isValidName(name: string): boolean {
  return /^\w+$/.test(name);
}

/** Reads `#!lua name=mylib`. */
export function libraryNameOf(source: Slice): string {
  if (!hasShebang(source)) throw failure('Missing library metadata');
  const [engine, ...options] = shebangWords(source, 'Invalid library metadata');
  let name: string | undefined;
  for (const option of options) {
    if (!/^name=/i.test(option)) throw failure(`Invalid metadata value given: ${option}`);
    if (name !== undefined) throw failure('Invalid metadata value, name argument was given multiple times');
    name = option.slice('name='.length);
  }
  if (name === undefined) throw failure('Library name was not given');
  if (!isValidName(name)) throw failure(BAD_NAME);
  if (engine.toLowerCase() !== '#!lua') throw failure(`Engine '${engine.slice(2)}' not found`);
  return name;
}

/** The flags by which to admit the command that runs a script. */
export function commandFlagsFor(scriptFlags: number, declared: number): number {
  if (scriptFlags & ScriptFlag.Undeclared) return declared;
  let flags = declared & ~(Flag.Stale | Flag.MayReplicate);
  if (!(scriptFlags & ScriptFlag.NoWrites)) flags |= Flag.Write;
  if (!(scriptFlags & (ScriptFlag.NoWrites | ScriptFlag.AllowOom))) flags |= Flag.DenyOom;
  return scriptFlags & ScriptFlag.AllowStale ? flags | Flag.Stale : flags;
}
