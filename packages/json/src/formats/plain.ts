// Between documents and JavaScript's own values.

import { narrow, Slice } from '@russet/bytes/internals';
import { MAX_DEPTH } from '../limits';
import type { Builder } from '../tree/builder';
import { FALSE, NULL, TRUE } from '../tree/encoding';
import { Kind } from '../tree/kinds';
import type { Node } from '../tree/node';

/** An integer beyond 2^53 is a bigint. */
export type JsonValue =
  null | boolean | number | bigint | string | JsonValue[] | { [name: string]: JsonValue };

export function addPlain(builder: Builder, value: JsonValue): void {
  if (value === null || typeof value === 'boolean') {
    builder.constant(value === null ? NULL : value ? TRUE : FALSE);
  } else if (typeof value === 'string') {
    builder.string(Slice.from(value));
  } else if (typeof value === 'bigint' && value >= -(2 ** 63) && value < 2 ** 64) {
    builder.integer(narrow(value));
  } else if (typeof value === 'number' && Number.isFinite(value)) {
    if (Number.isSafeInteger(value) && !Object.is(value, -0)) builder.integer(value);
    else builder.float(value);
  } else if (Array.isArray(value) || Object.prototype.toString.call(value) === '[object Object]') {
    addContainer(builder, value as object);
  } else {
    throw new TypeError(`JSON cannot hold ${String(value)}`);
  }
}

function addContainer(builder: Builder, container: object): void {
  if (builder.depth === MAX_DEPTH) throw new RangeError(`JSON may be nested ${MAX_DEPTH} deep at most`);
  if (Array.isArray(container)) {
    builder.open(undefined);
    for (const element of container) addPlain(builder, element);
  } else {
    builder.open(Kind.Object);
    for (const [name, value] of Object.entries(container)) {
      if (value === undefined) continue;
      builder.name(Slice.from(name));
      addPlain(builder, value);
    }
  }
  builder.close();
}

export function toPlain(node: Node): JsonValue {
  if (node.isNumber) return node.number;
  if (!node.isContainer)
    return node.type === 'string' ? String(node.text()) : node.tag === NULL ? null : node.tag === TRUE;
  if (node.kind !== Kind.Object) return Array.from(mapMembers(node, toPlain));
  return Object.fromEntries(mapMembers(node, (member) => [String(member.name()), toPlain(member)]));
}

function* mapMembers<Result>(container: Node, map: (member: Node) => Result): Generator<Result> {
  for (const member = container.members(); member.next(); ) yield map(member);
}
