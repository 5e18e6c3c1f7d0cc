/*
 * A module's data names its owner, and tags each item so that others can step over it:
 *
 *     | id: len | tag: len | item | ... | 0 |          id:  | 9 characters of 6 bits | version: 10 bits |
 */
import { corrupt } from '../errors';
import type { Input } from './input';
import { readString } from './string-table';

const NAME_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';

export enum ItemTag {
  End,
  Signed,
  Unsigned,
  Float,
  Double,
  String,
}

export interface ModuleId {
  name: string;
  version: number;
}

export function readModuleId(input: Input): ModuleId {
  const id = BigInt(input.unsigned());
  const letters = Array.from(
    { length: 9 },
    (_, i) => NAME_ALPHABET[Number((id >> BigInt(58 - 6 * i)) & 63n)],
  );
  return { name: letters.join(''), version: Number(id & 1023n) };
}

export function packModuleId({ name, version }: ModuleId): bigint {
  const letters = [...name].reduce(
    (bits, letter) => (bits << 6n) | BigInt(NAME_ALPHABET.indexOf(letter)),
    0n,
  );
  return (letters << 10n) | BigInt(version);
}

export function skipModuleItems(input: Input): void {
  for (let tag = input.length(); tag !== ItemTag.End; tag = input.length()) {
    if (tag === ItemTag.Signed || tag === ItemTag.Unsigned) input.unsigned();
    else if (tag === ItemTag.Float) input.take(4);
    else if (tag === ItemTag.Double) input.take(8);
    else if (tag === ItemTag.String) readString(input);
    else corrupt(`unknown tag ${tag} in a module's data`);
  }
}

/** The body of the opcode by which modules attach their own data to the next key. */
export function skipKeyMetadata(input: Input): void {
  for (let left = input.length(); left > 0; left--) {
    input.take(4);
    skipModuleItems(input);
  }
}
