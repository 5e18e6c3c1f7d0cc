// The commands that put values into a document, or take them out.

import type { Slice } from '@russet/bytes/internals';
import type { ExtensionCommand } from '@russet/keyspace';
import type { Change, Condition, Places } from '../change';
import { JsonError, refuse } from '../errors';
import { isRootPath } from '../path/parser';
import { Document } from '../tree/document';
import { Kind } from '../tree/kinds';
import type { Draft } from '../workspace';
import { command, NOT_AT_ROOT, type Request, SYNTAX_ERROR } from './request';
import { JSON_TYPE } from './type';

function create(request: Request, key: Slice, path: Slice, value: Draft): true {
  if (!isRootPath(path)) refuse(NOT_AT_ROOT);
  request.call.store(key, JSON_TYPE, new Document(request.space.heap).take(value.document));
  request.notify(key);
  return true;
}

function precisionOf(word: Slice): Kind {
  if (word.is('fp16')) return Kind.F16;
  if (word.is('bf16')) return Kind.BF16;
  return word.is('fp32') ? Kind.F32 : word.is('fp64') ? Kind.F64 : refuse('ERR invalid FPHA type');
}

export const SET = command(
  {
    name: 'json.set',
    arity: -4,
    flags: 'write denyoom',
    syntax: 'key path value [NX | XX] [FPHA FP16 | BF16 | FP32 | FP64]',
    reply: 'ok?',
    additions: [{ since: '8.8.0', options: 'FPHA' }],
    summary: 'Sets the values at a path, or creates a document.',
  },
  (request, args) => {
    const [, key, path, text] = args;
    let condition: Condition;
    let precision: Kind | undefined;
    for (let i = 4; i < args.length; i++) {
      const word = args[i];
      if (condition === undefined && (word.is('nx') || word.is('xx')))
        condition = word.is('nx') ? 'nx' : 'xx';
      else if (precision === undefined && word.is('fpha'))
        precision = precisionOf(args[++i] ?? request.refuseArity());
      else refuse(SYNTAX_ERROR);
    }
    const change = request.tryChange(key);
    const value = request.value(text, precision);
    const isSet = change
      ? change.set(change.places(request.path(path), condition), value)
      : condition !== 'xx' && create(request, key, path, value);
    if (isSet) request.reply.ok();
    else request.reply.null();
  },
);

export const MERGE = command(
  {
    name: 'json.merge',
    arity: -4,
    flags: 'write denyoom',
    syntax: 'key path value',
    reply: 'ok?',
    summary: 'Applies a merge patch to the values at a path.',
  },
  (request, args) => {
    const [, key, path, text] = args;
    if (args.length > 4) refuse(SYNTAX_ERROR);
    const change = request.tryChange(key);
    const patch = request.value(text);
    const isSet = change
      ? change.merge(change.places(request.path(path)), patch)
      : create(request, key, path, patch);
    if (isSet) request.reply.ok();
    else request.reply.null();
  },
);

/** After an earlier triple has changed the document, a path that no longer leads anywhere is passed over. */
function placesNow(request: Request, change: Change, path: Slice): Places | undefined {
  try {
    return change.places(request.path(path));
  } catch (error) {
    if (error instanceof JsonError) return undefined;
    throw error;
  }
}

export const MSET = command(
  {
    name: 'json.mset',
    arity: -4,
    flags: 'write denyoom',
    keys: [{ first: 1, last: -1, step: 3, flags: 'RW' }],
    syntax: 'key path value [key path value ...]',
    reply: 'ok',
    summary: 'Sets values in several documents, or in none.',
  },
  (request, args) => {
    if (args.length % 3 !== 1) request.refuseArity();
    const triples = [];
    for (let i = 1; i < args.length; i += 3) {
      const [key, path, text] = args.slice(i, i + 3);
      const change = request.tryChange(key);
      if (change === undefined && !isRootPath(path)) refuse(NOT_AT_ROOT);
      triples.push({
        key,
        path,
        text,
        change,
        places: change?.places(request.path(path)),
        value: request.value(text),
      });
    }
    const changed = new Set<Document>();
    const done = [args[0]];
    for (const { key, path, text, change, places, value } of triples) {
      if (change) {
        const current = changed.has(change.document) ? placesNow(request, change, path) : places;
        if (current === undefined) continue;
        change.set(current, value);
        changed.add(change.document);
      } else {
        create(request, key, path, value);
      }
      done.push(key, path, text);
    }
    // A replay has no limit on steps, so it might not pass over the same paths.
    if (done.length < args.length) request.call.propagateAll(done);
    request.reply.ok();
  },
);

function deleting(name: string, summary: string): ExtensionCommand {
  const spec = { name, arity: -2, flags: 'write', syntax: 'key [path]', reply: 'int', summary };
  return command(spec, (request, [, key, text]) => {
    const change = request.tryChange(key);
    if (change === undefined) return request.reply.integer(0);
    const path = request.path(text);
    const isWhole = path.segments.length === 0;
    const count = isWhole ? 1 : change.delete(path);
    if (isWhole || (count > 0 && change.document.root.count === 0)) change.isMade = request.call.delete(key);
    request.reply.integer(count);
  });
}

export const DEL = deleting('json.del', 'Deletes the values at a path, and the key if that leaves it empty.');
export const FORGET = deleting('json.forget', 'The same as JSON.DEL.');

export const CLEAR = command(
  {
    name: 'json.clear',
    arity: -2,
    flags: 'write',
    syntax: 'key [path]',
    reply: 'int',
    summary: 'Empties the containers at a path, and makes the numbers 0.',
  },
  (request, args) => {
    if (args.length > 3) request.refuseArity();
    request.reply.integer(request.change(args[1]).clear(request.path(args[2])));
  },
);
