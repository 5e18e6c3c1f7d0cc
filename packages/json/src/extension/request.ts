import { parseInt64, type Slice } from '@russet/bytes/internals';
import { type Call, type ExtensionCommand, ReplyError } from '@russet/keyspace';
import type { ReplyWriter } from '@russet/resp';
import { Change } from '../change';
import { JsonError, refuse } from '../errors';
import { isLegacyPath } from '../path/parser';
import type { Search } from '../path/search';
import type { Path } from '../path/syntax';
import type { Document } from '../tree/document';
import type { Kind } from '../tree/kinds';
import type { Node } from '../tree/node';
import { type Draft, searchOf, Workspace } from '../workspace';
import { JSON_TYPE } from './type';

export const NO_KEY = "ERR could not perform this operation on a key that doesn't exist";
export const NOT_AT_ROOT = 'ERR new objects must be created at the root';
export const SYNTAX_ERROR = 'ERR syntax error';
export const NO_PERMISSION = 'NOPERM No permissions to access a key';

export const notA = (type: string) => `ERR Path does not exist or not ${type}`;
export const expected = (type: string) => `WRONGTYPE wrong type of path value - expected ${type}`;

type Spec = Omit<ExtensionCommand, 'run'>;

/** A command whose first argument is its key, unless it says otherwise. */
export function command(
  spec: Spec,
  run: (request: Request, args: readonly Slice[]) => void,
): ExtensionCommand {
  const isRead = spec.flags === 'readonly';
  const keys = [{ first: 1, flags: isRead ? 'RO' : 'RW' }];
  const categories = isRead ? 'read json' : 'write json';
  return {
    keys,
    categories,
    event: false,
    ...spec,
    run: (call, args) => new Request(call, spec).run(run, args),
  };
}

/** One run of a command. */
export class Request {
  readonly space: Workspace;
  readonly reply: ReplyWriter;
  private readonly changes: { key: Slice; change: Change }[] = [];

  constructor(
    readonly call: Call,
    private readonly spec: Spec,
  ) {
    this.space = Workspace.of(call.heap);
    this.reply = call.reply;
  }

  run(run: (request: Request, args: readonly Slice[]) => void, args: readonly Slice[]): void {
    const { call, reply } = this;
    const mark = reply.length;
    try {
      run(this, args);
    } catch (error) {
      reply.truncate(mark);
      if (!(error instanceof JsonError)) throw error;
      if (!this.changes.some(({ change }) => change.isMade)) throw new ReplyError(error.message);
      // What was done before the failure stays, as in Redis. A replay gets exactly as far, and that is no fault.
      if (call.isReplaying) reply.null();
      else reply.error(error.message);
    } finally {
      this.space.finish();
    }
    for (const { key, change } of this.changes) {
      if (change.isMade) this.notify(key);
      else call.unchanged(key, 'touched');
    }
  }

  notify(key: Slice): void {
    this.call.notify(key, this.spec.name === 'json.forget' ? 'json.del' : this.spec.name);
  }

  read(key: Slice): Document | undefined {
    return this.open(key, false);
  }

  isOfAnotherType(key: Slice): boolean {
    return (this.call.typeOf(key) ?? JSON_TYPE.name) !== JSON_TYPE.name;
  }

  /** Undefined if there is no such key. */
  tryChange(key: Slice): Change | undefined {
    const document = this.open(key, true);
    if (document === undefined) return undefined;
    const change = new Change(this.space, document, this.call);
    this.changes.push({ key, change });
    return change;
  }

  change(key: Slice): Change {
    return this.tryChange(key) ?? refuse(NO_KEY);
  }

  search(document: Document): Search {
    return searchOf(document);
  }

  /** By default the root, as a legacy path. */
  path(text: Slice | undefined): Path {
    return text === undefined ? { segments: [], constants: [], isLegacy: true } : this.space.path(text);
  }

  isLegacy(text: Slice | undefined): boolean {
    return text === undefined || isLegacyPath(text);
  }

  value(text: Slice, precision?: Kind): Draft {
    return this.space.draft(this.space.fromText(text, undefined, precision));
  }

  /** A value that is not stored as it is. Redis words its errors a little differently. */
  operand(text: Slice): Node {
    try {
      return this.value(text).document.root;
    } catch (error) {
      if (error instanceof JsonError && / at line /.test(error.message)) refuse(`ERR ${error.message}`);
      throw error;
    }
  }

  integer(text: Slice): number {
    return integerOf(text) ?? refuse("Couldn't parse as integer");
  }

  refuseArity(): never {
    return refuse(`ERR wrong number of arguments for '${this.spec.name}' command`);
  }

  private open(key: Slice, isWrite: boolean): Document | undefined {
    const { call } = this;
    try {
      return isWrite ? call.write(key, JSON_TYPE) : call.read(key, JSON_TYPE);
    } catch (error) {
      if (this.isOfAnotherType(key)) refuse('Existing key has wrong Redis type');
      throw error;
    }
  }
}

export function integerOf(text: Slice): number | undefined {
  const value = parseInt64(text);
  return value === undefined ? undefined : Number(value);
}
