import { type Heap, type Int64, Slice } from '@russet/bytes/internals';
import { filled } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { doubleArgument, int64Argument } from '../arguments';
import type { ReadonlyEntry } from '../data/entry';
import { EventClass } from '../data/events';
import type { Argument } from '../embed/argument-encoder';
import { CommandError, ReplyError, WRONG_TYPE } from '../errors';
import type { Client } from '../runtime/client';
import type { Call, ExtensionCommand, ExtensionSetting, ExtensionType } from './interface';
import { ExtensionDefinition, ExtensionValue } from './value';

/** One run of an extension's command. It reports the changes itself, so that a handler cannot forget to. */
export class ExtensionCall implements Call {
  private readonly changes = new Map<string, { key: Slice; value: ExtensionValue | undefined }>();
  /** Unlike opening a key, that is a change even if the command is then refused. */
  private hasReplacedKeys = false;

  constructor(
    private readonly client: Client,
    private readonly name: string,
    private readonly mayWrite: boolean,
  ) {}

  run(spec: ExtensionCommand, args: Slice[]): void {
    const { db, reply } = this.client;
    const mark = reply.length;
    let isRefused = false;
    try {
      spec.run(this, args);
      if (reply.length === mark && !reply.overflowed) throw new Error('the command wrote no reply');
    } catch (error) {
      const failure =
        error instanceof ReplyError ? new CommandError(Slice.from(error.message).latin1()) : error;
      isRefused = failure instanceof CommandError && !this.hasReplacedKeys;
      throw failure;
    } finally {
      for (const { key, value } of isRefused ? [] : this.changes.values()) {
        value?.measure();
        if (value === undefined) db.changed(key, EventClass.Generic, 'del');
        else db.changed(key, EventClass.Module, this.name);
      }
    }
  }

  get reply(): ReplyWriter {
    return this.client.reply;
  }

  get now(): number {
    return this.client.core.now;
  }

  get heap(): Heap {
    return this.client.core.context.heap;
  }

  read<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>): View | undefined {
    return held(this.client.db.read(key), type)?.value as View | undefined;
  }

  write<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>): Value | undefined {
    this.requireWriteFlag();
    const value = held(this.client.db.write(key), type);
    if (value !== undefined) this.noteChange(key, value);
    return value?.value as Value | undefined;
  }

  store<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>, value: Value): Value {
    const { core, db } = this.client;
    this.requireWriteFlag();
    const definition = core.catalog.types.named(type.name);
    if (!(definition instanceof ExtensionDefinition && definition.type === type))
      throw new Error(`no extension of this engine lists the type ${type.name}`);
    // Replacing the key would free the very value that it is to hold.
    const present = db.find(key)?.object;
    if (present instanceof ExtensionValue && present.value === value) return this.write(key, type) as Value;
    const stored = new ExtensionValue(definition, value, core.context);
    filled({ cell: stored.inCell() }, ({ cell }) => db.store(key, cell));
    this.hasReplacedKeys = true;
    this.noteChange(key, stored);
    return value;
  }

  delete(key: Slice): boolean {
    this.requireWriteFlag();
    if (!this.client.db.delete(key)) return false;
    this.hasReplacedKeys = true;
    this.noteChange(key, undefined);
    return true;
  }

  propagate(...command: Argument[]): void {
    this.client.propagateAll(
      command.map((word) => Slice.from(typeof word === 'object' ? word : String(word))),
    );
  }

  setting(setting: ExtensionSetting<number>): number;
  setting(setting: ExtensionSetting<boolean>): boolean;
  setting(setting: ExtensionSetting<string>): string;
  setting({ name }: ExtensionSetting): unknown {
    const { catalog, config } = this.client.core;
    const setting = catalog.settings.get(name.toLowerCase());
    if (setting === undefined) throw new Error(`no extension of this engine lists the setting ${name}`);
    return config.get(setting);
  }

  integer(argument: Slice): Int64 {
    return int64Argument(argument);
  }

  double(argument: Slice): number {
    return doubleArgument(argument);
  }

  /** Without the flag a replica would take the command, and a full disk would not stop it. */
  private requireWriteFlag(): void {
    if (!this.mayWrite) throw new Error('a command that changes keys needs the flag "write"');
  }

  private noteChange(key: Slice, value: ExtensionValue | undefined): void {
    this.changes.set(key.latin1(), { key: key.clone(), value });
  }
}

function held(entry: ReadonlyEntry | undefined, type: unknown): ExtensionValue | undefined {
  if (entry === undefined) return undefined;
  if (entry.object instanceof ExtensionValue && entry.object.definition.type === type) return entry.object;
  throw WRONG_TYPE;
}
