import { globMatches, Slice } from '@russet/bytes';
import type { Catalog } from '../../catalog/catalog';
import { type Command, Flag } from '../../catalog/command';
import { isAbsentCommand } from './absent';

/** A rule was refused. The message is Redis's, and never repeats the rule, which may hold a password. */
export class RuleError extends Error {
  override name = 'RuleError';
}

export interface Denial {
  reason: 'command' | 'key' | 'channel';
  /** The argument at fault. */
  index: number;
}

interface KeyPattern {
  glob: Slice;
  /** `R`, `W` or `RW`. */
  rights: string;
}

const SYNTAX = 'Syntax error';
const UNKNOWN = 'Unknown command or category name in ACL';
const CHANNEL_COMMANDS = /^(s?publish|[ps]?subscribe)$/;

function afterWildcard(what: 'keys' | 'channels', items: string): RuleError {
  return new RuleError(
    `Adding a pattern after the * pattern (or the 'all${what}' flag) is not valid and does not have any effect. ` +
      `Try 'reset${what}' to start with an empty list of ${items}`,
  );
}

/** One set of permissions: commands, keys and channels. A command must be allowed by a single selector as a whole. */
export class Selector {
  private readonly allowed = new Set<Command>();
  /** For commands allowed only with certain first arguments, as `+select|0` does. */
  private readonly firstArguments = new Map<Command, string[]>();
  private commandRules = ['-@all'];
  private keys: KeyPattern[] | 'all' = [];
  private channels: string[] | 'all' = [];

  constructor(private readonly catalog: Catalog) {}

  get allowsEverything(): boolean {
    return this.keys === 'all' && this.channels === 'all' && this.allowed.size === this.catalog.all.length;
  }

  /** Throws `RuleError`. */
  apply(rule: string): void {
    const word = rule.toLowerCase();
    if (word === 'allkeys' || word === '~*') this.keys = 'all';
    else if (word === 'resetkeys') this.keys = [];
    else if (word === 'allchannels' || word === '&*') this.channels = 'all';
    else if (word === 'resetchannels') this.channels = [];
    else if (word === 'allcommands') this.applyCommandRule('+@all');
    else if (word === 'nocommands') this.applyCommandRule('-@all');
    else if (/^[~%]/.test(rule)) this.addKeyPattern(rule);
    else if (rule.startsWith('&')) this.addChannelPattern(rule.slice(1));
    else if (/^[+-]/.test(rule)) this.applyCommandRule(word);
    // Valkey 9 writes one of these for every user.
    else if (/^(db=|resetdbs$)/.test(word))
      throw new RuleError('Russet cannot keep a user to some databases');
    else if (word !== 'alldbs') throw new RuleError(SYNTAX);
  }

  /** As ACL GETUSER shows it. */
  describe(): { commands: string; keys: string; channels: string } {
    // No other pattern may follow a plain `~*` when the rules are read back.
    const keyRule = ({ glob, rights }: KeyPattern, index: number, all: KeyPattern[]) =>
      `${rights === 'RW' && !(glob.is('*') && index < all.length - 1) ? '' : `%${rights}`}~${glob.latin1()}`;
    return {
      commands: this.commandRules.join(' '),
      keys: this.keys === 'all' ? '~*' : this.keys.map(keyRule).join(' '),
      channels: this.channels === 'all' ? '&*' : this.channels.map((pattern) => `&${pattern}`).join(' '),
    };
  }

  /** Rules that make a new selector into this one. */
  toString(): string {
    const { commands, keys, channels } = this.describe();
    return [keys, this.channels === 'all' ? '' : 'resetchannels', channels, commands]
      .filter(Boolean)
      .join(' ');
  }

  check(command: Command, args: Slice[]): Denial | undefined {
    const hasAllowedArgument = () =>
      args.length > 1 && this.firstArguments.get(command)?.some((word) => args[1].is(word));
    if (!this.allowed.has(command) && !command.is(Flag.NoAuth) && !hasAllowedArgument())
      return { reason: 'command', index: 0 };
    for (const { index, flags } of this.keys === 'all' ? [] : (command.findKeys(args) ?? [])) {
      const rights = (flags.includes('access') ? 'R' : '') + (/insert|update|delete/.test(flags) ? 'W' : '');
      if (!flags.includes('not_key') && !this.allowsKey(args[index], rights)) return { reason: 'key', index };
    }
    if (this.channels === 'all' || !CHANNEL_COMMANDS.test(command.fullName)) return undefined;
    const last = command.name.endsWith('publish') ? 1 : args.length - 1;
    for (let index = 1; index <= last; index++) {
      if (!this.allowsChannel(args[index], command.name === 'psubscribe'))
        return { reason: 'channel', index };
    }
    return undefined;
  }

  allowsKey(key: Slice, rights: string): boolean {
    return (
      this.keys === 'all' ||
      this.keys.some((pattern) => pattern.rights.includes(rights) && globMatches(pattern.glob, key))
    );
  }

  get readsAllKeys(): boolean {
    return this.keys === 'all' || this.keys.some(({ glob, rights }) => glob.is('*') && rights.includes('R'));
  }

  /** A pattern subscription must be one of the allowed patterns, letter for letter. */
  allowsChannel(name: Slice, isPattern: boolean): boolean {
    if (this.channels === 'all') return true;
    return isPattern
      ? this.channels.includes(name.latin1())
      : this.channels.some((pattern) => globMatches(Slice.fromLatin1(pattern), name));
  }

  private addKeyPattern(rule: string): void {
    if (this.keys === 'all') throw afterWildcard('keys', 'patterns');
    const [, letters = 'RW', pattern] = /^(?:%([rw]+))?~([^ \t-\r\0]*)$/i.exec(rule) ?? [];
    if (pattern === undefined) throw new RuleError(SYNTAX);
    const glob = Slice.fromLatin1(pattern);
    const existing = this.keys.find((other) => other.glob.equals(glob));
    const all = letters.toUpperCase() + (existing?.rights ?? '');
    const rights = [...'RW'].filter((right) => all.includes(right)).join('');
    if (existing === undefined) this.keys.push({ glob, rights });
    else existing.rights = rights;
  }

  private addChannelPattern(pattern: string): void {
    if (this.channels === 'all') throw afterWildcard('channels', 'channels');
    if (/[ \t-\r\0]/.test(pattern)) throw new RuleError(SYNTAX);
    if (!this.channels.includes(pattern)) this.channels.push(pattern);
  }

  private applyCommandRule(rule: string): void {
    const isGrant = rule.startsWith('+');
    const name = rule.slice(1);
    const commands = this.commandsNamed(name);
    if (commands === undefined && isGrant && name.includes('|')) this.allowFirstArgument(name);
    else if (commands === undefined) throw new RuleError(UNKNOWN);
    for (const command of commands ?? []) {
      if (isGrant) this.allowed.add(command);
      else this.allowed.delete(command);
      this.firstArguments.delete(command);
    }
    const isOutdated = (earlier: string) => name === '@all' || `${earlier.slice(1)}|`.startsWith(`${name}|`);
    this.commandRules = [...this.commandRules.filter((earlier) => !isOutdated(earlier)), rule];
  }

  private commandsNamed(name: string): Command[] | undefined {
    const { all } = this.catalog;
    if (name === '@all') return all;
    const category = name.slice(1);
    if (name.startsWith('@') && this.catalog.categories.includes(category))
      return all.filter((command) => command.categories().includes(category));
    const command = this.catalog.named(name);
    if (command !== undefined) return [command, ...command.subcommands];
    // A first argument of a command that is here is a rule of its own kind.
    const isFirstArgument = this.catalog.named(name.split('|')[0])?.subcommands.length === 0;
    return isAbsentCommand(name) && !isFirstArgument ? [] : undefined;
  }

  private allowFirstArgument(name: string): void {
    const bar = name.lastIndexOf('|');
    const command = this.catalog.named(name.slice(0, bar));
    const argument = name.slice(bar + 1);
    if (command?.parent !== undefined)
      throw new RuleError('Allowing first-arg of a subcommand is not supported');
    if (command !== undefined && !/^[!-~]+$/.test(argument)) throw new RuleError(SYNTAX);
    if (command === undefined || command.subcommands.length > 0) throw new RuleError(UNKNOWN);
    this.firstArguments.set(command, [...(this.firstArguments.get(command) ?? []), argument]);
  }
}
