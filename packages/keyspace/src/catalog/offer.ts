import type { Slice } from '@russet/bytes';
import { quoted } from '../arguments';
import { type CommandError, failure, SYNTAX_ERROR } from '../errors';
import type { Client } from '../runtime/client';
import type { Core } from '../runtime/core';
import { NEWEST_VERSION, REDIS_VERSION, type Version, versionNumber } from '../version';
import { type Addition, unplacedSubcommand } from './additions';
import { CallReader } from './call-reader';
import type { Catalog } from './catalog';
import { type Command, words } from './command';

const MAX_ECHOED = 128;

/** What an older Redis lacks of a command that it has. */
interface Gap {
  additions: Addition[];
  reader: CallReader;
}

/**
 * The part of the catalog that an engine's clients see, which `redis-version` and `rename-command` narrow before the
 * first one connects. An AOF and a primary keep all of it.
 */
export class Offer {
  private readonly catalog: Catalog;
  private release = REDIS_VERSION;
  /** Undefined unless a release was asked for. */
  private releaseNumber: number | undefined = undefined;
  private readonly tooNew = new Set<Command>();
  private readonly gaps = new Map<Command, Gap>();
  private renames: ReadonlyMap<Command, string> = new Map();
  private aliases = new Map<string, Command>();

  constructor({ catalog }: Core) {
    this.catalog = catalog;
  }

  /** Undefined where clients see the whole catalog, so that they pay for no check. */
  static ifNarrowed(core: Core): Offer | undefined {
    const offer = core.peek(Offer);
    return offer && (offer.predates(NEWEST_VERSION) || offer.renames.size > 0) ? offer : undefined;
  }

  /** The Redis that the engine stands in for. */
  get version(): Version {
    return this.release;
  }

  predates(version: Version): boolean {
    return this.releaseNumber !== undefined && this.releaseNumber < versionNumber(version);
  }

  standInFor(version: Version): void {
    this.release = version;
    this.releaseNumber = versionNumber(version);
    this.tooNew.clear();
    this.gaps.clear();
    for (const command of this.catalog.all) {
      const { since, additions = [], syntax = '' } = command.spec;
      const missing = additions.filter((addition) => this.predates(addition.since));
      if (this.predates(since)) this.tooNew.add(command);
      else if (missing.length > 0)
        this.gaps.set(command, { additions: missing, reader: new CallReader(syntax) });
    }
  }

  /** Gives top-level commands new names, in lower case. An empty one takes the command away. */
  rename(renames: ReadonlyMap<Command, string>): void {
    this.renames = renames;
    this.aliases = new Map([...renames].map(([command, name]) => [name, command]));
    this.aliases.delete('');
  }

  has(command: Command): boolean {
    return !this.tooNew.has(command) && this.renames.get(command.parent ?? command) !== '';
  }

  /** Commands and subcommands. */
  get all(): Command[] {
    return this.catalog.all.filter((command) => this.has(command));
  }

  get commands(): Command[] {
    return this.all.filter((command) => command.parent === undefined);
  }

  /** Of ACL. */
  get categories(): string[] {
    const existing = this.catalog.all.filter((command) => !this.tooNew.has(command));
    const used = new Set(existing.flatMap((command) => command.categories()));
    return this.catalog.categories.filter((name) => used.has(name));
  }

  /** By a name such as `get` or `config|get`. */
  named(fullName: string): Command | undefined {
    const [name, ...rest] = fullName.toLowerCase().split('|');
    const parent = this.offered(this.catalog.named(name), () => name);
    const command = parent && this.catalog.named([parent.name, ...rest].join('|'));
    return command && this.has(command) ? command : undefined;
  }

  /** As `Catalog.resolve`. A primary or an AOF may also use the new names, as a Redis with the same renames writes them. */
  resolve(client: Client, args: Slice[]): Command | undefined {
    const known = isReplaying(client) ? this.catalog.resolve(args) : undefined;
    if (known !== undefined) return known;
    const command = this.find(args[0]);
    if (command === undefined || command.subcommands.length === 0 || args.length === 1) return command;
    return command.subcommands.find((each) => args[1].is(each.name) && this.has(each));
  }

  /** The reply to arguments that `resolve` makes nothing of. */
  unknownCommand(args: Slice[]): CommandError {
    const name = quoted(args[0], MAX_ECHOED);
    const isOldest = this.predates('7.0.0');
    if (this.find(args[0]) !== undefined) {
      if (isOldest) return unplacedSubcommand(args);
      return failure(`unknown subcommand '${quoted(args[1], MAX_ECHOED)}'. Try ${name.toUpperCase()} HELP.`);
    }
    const [quote, gap] = isOldest ? ['`', ', '] : ["'", ' '];
    let echo = '';
    for (let i = 1; i < args.length && echo.length < MAX_ECHOED; i++) {
      echo += quote + quoted(args[i], MAX_ECHOED - echo.length) + quote + gap;
    }
    const isEchoed = args.length > 1 || this.predates('8.4.0');
    return failure(
      `unknown command ${quote}${name}${quote}${isEchoed ? `, with args beginning with: ${echo}` : ''}`,
    );
  }

  /** Oldest first. */
  missingFrom(command: Command): readonly Addition[] {
    return this.gaps.get(command)?.additions ?? [];
  }

  arityOf(command: Command): number {
    return this.missingFrom(command).find(({ arityBefore }) => arityBefore)?.arityBefore ?? command.arity;
  }

  acceptsCount(client: Client, command: Command, count: number): boolean {
    const arity = isReplaying(client) ? command.arity : this.arityOf(command);
    return arity < 0 ? count >= -arity : count === arity;
  }

  /** Throws `CommandError` for an option or a form that is too new. As any syntax error, it comes when the command runs. */
  checkArguments(client: Client, command: Command, args: Slice[]): void {
    const gap = this.gaps.get(command);
    if (gap === undefined || isReplaying(client)) return;
    const named = gap.reader.read(args, command.parent === undefined ? 1 : 2);
    for (const { options, isUsed, refusal } of gap.additions) {
      if (words(options).some((option) => named.has(option)) || isUsed?.(args, named, client))
        throw refusal?.(args) ?? SYNTAX_ERROR;
    }
  }

  private find(name: Slice): Command | undefined {
    return this.offered(this.catalog.find(name), () => quoted(name).toLowerCase());
  }

  /** `declared` is the top-level command that was declared with the name. */
  private offered(declared: Command | undefined, name: () => string): Command | undefined {
    const command =
      declared === undefined || this.renames.has(declared) ? this.aliases.get(name()) : declared;
    return command && this.has(command) ? command : undefined;
  }
}

function isReplaying(client: Client): boolean {
  return (client.scriptCaller ?? client).isReplaying;
}
