import { type Int64, Slice } from '@russet/bytes/internals';
import { filled } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { doubleArgument, int64Argument } from '../arguments';
import { EventClass } from '../data/events';
import type { Argument } from '../embed/argument-encoder';
import { CommandError, OUT_OF_MEMORY, ReplyError } from '../errors';
import { Users } from '../features/acl/users';
import { maxMemory } from '../features/memory/eviction';
import type { Client } from '../runtime/client';
import { Shards, slotOf } from '../slots';
import { Changes } from './changes';
import { ExtensionDefinition } from './definition';
import { Host } from './host';
import type { Call, ExtensionCommand, ExtensionType, KeysView } from './interface';
import { ExtensionKeys } from './keys';
import { ExtensionValue } from './value';

/** One run of an extension's command. It reports the changes itself, so that a handler cannot forget to. */
export class ExtensionCall extends ExtensionKeys implements Call {
  /** Undefined for a command without the flag `write`. */
  private readonly changes: Changes | undefined;
  /** Unlike opening a key, that is a change even if the command is then refused. */
  private hasReplacedKeys = false;

  constructor(
    private readonly client: Client,
    private readonly args: Slice[],
    isWrite: boolean,
  ) {
    super(client.db);
    this.changes = isWrite ? new Changes(client.db, args) : undefined;
  }

  run(spec: ExtensionCommand, event: string | false): void {
    const { reply } = this.client;
    const mark = reply.length;
    let isRefused = false;
    try {
      spec.run(this, this.args);
      if (reply.length === mark && !reply.overflowed) throw new Error('the command wrote no reply');
    } catch (error) {
      const failure =
        error instanceof ReplyError ? new CommandError(Slice.from(error.message).latin1()) : error;
      isRefused = failure instanceof CommandError && !this.hasReplacedKeys;
      throw failure;
    } finally {
      this.changes?.measure();
      this.changes?.sendEvents();
      if (!isRefused) this.changes?.report(event);
      this.changes?.flatten();
    }
  }

  get reply(): ReplyWriter {
    return this.client.reply;
  }

  get now(): number {
    return this.client.core.now;
  }

  get isReplaying(): boolean {
    return this.client.core.isReplaying;
  }

  get shards(): KeysView[] {
    const others = this.client.core.use(Shards).others();
    return [this, ...others.map(({ databases }) => new ExtensionKeys(databases[0]))];
  }

  get isPropagating(): boolean {
    return this.client.core.feed.isActive;
  }

  store<Value extends View, View>(key: Slice, type: ExtensionType<Value, View>, value: Value): Value {
    const { core, db } = this.client;
    const changes = this.requireWriteFlag();
    const definition = core.catalog.types.named(type.name);
    if (!(definition instanceof ExtensionDefinition))
      throw new Error(`no extension of this engine lists the type ${type.name}`);
    // Replacing the key would free the very value that it is to hold.
    const present = db.find(key)?.object;
    if (present instanceof ExtensionValue && present.value === value) return this.write(key, type) as Value;
    const stored = new ExtensionValue(definition, value, core.use(Host));
    filled({ cell: stored.inCell() }, ({ cell }) => db.store(key, cell));
    this.hasReplacedKeys = true;
    changes.note(key, stored, true);
    return value;
  }

  delete(key: Slice): boolean {
    const changes = this.requireWriteFlag();
    if (!this.db.delete(key)) return false;
    this.hasReplacedKeys = true;
    changes.note(key, undefined, true);
    return true;
  }

  unchanged(key: Slice, but?: 'touched'): void {
    this.requireWriteFlag().undo(key, but === 'touched');
  }

  notify(key: Slice, event: string, eventClass = 'module'): void {
    const changes = this.requireWriteFlag();
    if (this.client.core.wantedEvents === 0) return;
    changes.addEvent(key, event, eventClass === 'generic' ? EventClass.Generic : EventClass.Module);
  }

  sharesSlot(key: Slice, other: Slice): boolean {
    return !this.client.core.isCluster || slotOf(key) === slotOf(other);
  }

  mayRead(key: Slice): boolean {
    return this.mayAccess(key, 'R');
  }

  mayWrite(key: Slice): boolean {
    return this.mayAccess(key, 'W');
  }

  reserve(bytes: number): void {
    const limit = this.client.core.config.get(maxMemory);
    if (limit > 0 && bytes > limit && !this.isReplaying) throw OUT_OF_MEMORY;
    this.heap.ensureRoom(bytes);
  }

  propagate(...command: Argument[]): void {
    this.propagateAll(command);
  }

  propagateAll(command: readonly (Argument | Slice)[]): void {
    if (!this.isPropagating) return;
    this.client.propagateAll(
      command.map((word) => Slice.from(typeof word === 'object' ? (word as Uint8Array) : String(word))),
    );
  }

  random(limit: number): number {
    return this.client.core.context.random.below(limit);
  }

  integer(argument: Slice): Int64 {
    return int64Argument(argument);
  }

  double(argument: Slice): number {
    return doubleArgument(argument);
  }

  protected override opened(key: Slice, value: ExtensionValue): void {
    this.requireWriteFlag().note(key, value);
  }

  private mayAccess(key: Slice, right: string): boolean {
    const user = this.client.core.peek(Users)?.userOf(this.client);
    return user?.selectors.some((selector) => selector.allowsKey(key, right)) ?? true;
  }

  /** Without the flag a replica would take the command, and a full disk would not stop it. */
  private requireWriteFlag(): Changes {
    if (this.changes === undefined) throw new Error('a command that changes keys needs the flag "write"');
    return this.changes;
  }
}
