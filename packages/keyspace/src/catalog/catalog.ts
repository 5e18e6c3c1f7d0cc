import type { Slice } from '@russet/bytes';
import type { Setting } from '../config/setting';
import type { Client } from '../runtime/client';
import type { Core } from '../runtime/core';
import type { Version } from '../version';
import { ACL_CATEGORIES, Command, type CommandSpec } from './command';
import { helpSubcommand } from './help';
import { NAME_SLOTS, NameTable } from './name-table';
import { type TypeDefinition, Types } from './value-type';

export interface DebugSpec {
  /** In lower case. */
  name: string;
  /** As for commands, counting DEBUG and the name. */
  arity: number;
  syntax?: string;
  summary: string;
  run(client: Client, args: Slice[]): void;
}

export type InfoFields = Record<string, string | number | bigint>;

/** One area of Russet, as data: what it adds to the engine. */
export interface Feature {
  /** The group that COMMAND DOCS shows for its commands. */
  group: string;
  /** The extension that it was made from. */
  extension?: { name: string; version: number; since: Version };
  commands?: CommandSpec[];
  types?: TypeDefinition[];
  settings?: Setting[];
  /** ACL categories that Redis itself lacks. */
  categories?: string[];
  debug?: DebugSpec[];
  /** Fields by INFO section, in lower case. Several features may add to one section. */
  info?: Record<string, (core: Core) => InfoFields>;
  /** Runs for each new engine, so it should do little. */
  start?(core: Core): void;
}

/** The commands, types and settings of a list of features. Engines share one. */
export class Catalog {
  /** Commands and subcommands, by `id`. */
  readonly all: Command[] = [];
  /** By name and by alias. */
  readonly settings = new Map<string, Setting>();
  readonly types = new Types();
  /** Of ACL. */
  readonly categories: readonly string[];
  private readonly names = new NameTable();

  constructor(readonly features: readonly Feature[]) {
    this.categories = [
      ...new Set([...ACL_CATEGORIES, ...features.flatMap(({ categories = [] }) => categories)]),
    ];
    for (const { group, commands = [], types = [], settings = [] } of features) {
      for (const type of types) this.types.add(type);
      for (const spec of commands) this.index(this.compile(spec, group, undefined));
      for (const setting of settings) {
        for (const name of [setting.name, ...(setting.aliases ?? [])]) {
          if (this.settings.has(name)) throw new Error(`Two settings are named ${name}`);
          this.settings.set(name, setting);
        }
      }
    }
  }

  get commands(): Command[] {
    return this.all.filter((command) => command.parent === undefined);
  }

  /** The command that `args` call. Undefined if it, or the subcommand that they name, is unknown. */
  resolve(args: Slice[]): Command | undefined {
    const command = this.find(args[0]);
    if (command === undefined || command.subcommands.length === 0 || args.length === 1) return command;
    return subcommandOf(command, args[1]);
  }

  /** A top-level command, in any letter case. */
  find(name: Slice): Command | undefined {
    return this.names.find(name);
  }

  /** By a name such as `get` or `config|get`. */
  named(fullName: string): Command | undefined {
    const wanted = fullName.toLowerCase();
    return this.all.find((command) => command.fullName === wanted);
  }

  private compile(spec: CommandSpec, group: string, parent: Command | undefined): Command {
    const command = new Command(spec, group, this.all.length, parent);
    if (this.all.push(command) === NAME_SLOTS)
      throw new RangeError(`An engine can have ${NAME_SLOTS - 1} commands`);
    if (spec.subcommands === undefined) return command;
    const lacksHelp = spec.subcommands.every(({ name }) => name !== 'help');
    const subcommands = [...spec.subcommands, ...(lacksHelp ? [helpSubcommand(spec)] : [])];
    for (const subcommand of subcommands) command.subcommands.push(this.compile(subcommand, group, command));
    return command;
  }

  private index(command: Command): void {
    if (!this.names.add(command)) throw new Error(`Two commands are named ${command.name}`);
  }
}

/** Apart from `resolve`, every call of which would otherwise allocate for the closure. */
function subcommandOf({ subcommands }: Command, name: Slice): Command | undefined {
  return subcommands.find((subcommand) => name.is(subcommand.name));
}
