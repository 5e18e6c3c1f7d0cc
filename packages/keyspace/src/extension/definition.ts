import type { Slice } from '@russet/bytes';
import { Encoding, moduleObjectOf } from '@russet/containers/internals';
import type { StoredValue } from '@russet/rdb';
import type { TypeDefinition, ValueDigest } from '../catalog/value-type';
import type { Database } from '../data/database';
import type { ReadonlyEntry } from '../data/entry';
import type { Core } from '../runtime/core';
import { Host } from './host';
import type { ExtensionType } from './interface';
import { ExtensionKeys } from './keys';
import { ExtensionValue } from './value';

/** An extension's type, as the engine knows types. */
export class ExtensionDefinition implements TypeDefinition {
  readonly name: string;
  readonly encodings = [Encoding.Module];
  readonly code = 5;
  readonly refusesCopy: boolean;

  constructor(readonly type: ExtensionType<unknown, unknown>) {
    const { name, version } = type;
    if (!/^[\w-]{9}$/.test(name))
      throw new TypeError(
        `The name of a type must be nine of A-Z, a-z, 0-9, - and _, which '${name}' is not`,
      );
    if (!(Number.isInteger(version) && version >= 0 && version < 1024))
      throw new RangeError(`The version of the type ${name} must be from 0 to 1023`);
    if (type.flat && (type.placed || type.renamed || type.removed))
      throw new TypeError(`The type ${name} cannot both be flat and follow its keys`);
    this.name = name;
    this.refusesCopy = type.copy === false;
  }

  encodingName(entry: ReadonlyEntry): string {
    return this.type.encoding?.(heldBy(entry).value) ?? 'raw';
  }

  digest(entry: ReadonlyEntry, digest: ValueDigest): void {
    if (this.type.digest === undefined) digest.add(heldBy(entry).saved().body);
    else this.type.digest(heldBy(entry).value, digest);
  }

  describe(entry: ReadonlyEntry): object {
    return this.type.describe?.(heldBy(entry).value) ?? {};
  }

  load(stored: StoredValue, core: Core): ExtensionValue {
    return ExtensionValue.load(this, stored, core.use(Host));
  }

  renamed(db: Database, from: Slice, to: Slice): void {
    if (this.type.renamed === undefined) return;
    const keys = new ExtensionKeys(db);
    try {
      this.type.renamed(keys.write(to, this.type), from, to, keys);
    } finally {
      keys.finish();
    }
  }
}

function heldBy(entry: ReadonlyEntry): ExtensionValue {
  return moduleObjectOf(entry) as ExtensionValue;
}
