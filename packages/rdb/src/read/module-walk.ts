import { type Int64, narrow, type Slice } from '@russet/bytes/internals';
import { Input } from './input';
import { ItemTag, readModuleId } from './module';
import { readString } from './string-table';

export type ModuleItem =
  { kind: 'signed' | 'unsigned' | 'float' | 'double'; value: Int64 } | { kind: 'string'; value: Slice };

/** The items in the `body` of a stored module value, which can be read without knowing the module. */
export function* moduleItems(body: Slice): Generator<ModuleItem> {
  const input = new Input().point(body);
  const floats = new DataView(body.bytes.buffer, body.bytes.byteOffset);
  readModuleId(input);
  for (let tag = input.length(); tag !== ItemTag.End; tag = input.length()) {
    if (tag === ItemTag.String) yield { kind: 'string', value: readString(input) };
    else if (tag === ItemTag.Float) yield { kind: 'float', value: floats.getFloat32(input.take(4), true) };
    else if (tag === ItemTag.Double) yield { kind: 'double', value: input.double() };
    else if (tag === ItemTag.Unsigned) yield { kind: 'unsigned', value: input.unsigned() };
    else yield { kind: 'signed', value: narrow(BigInt.asIntN(64, BigInt(input.unsigned()))) };
  }
}
