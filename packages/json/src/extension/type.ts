import type { ExtensionType } from '@russet/keyspace';
import { describeDocument } from '../describe';
import { TextPrinter } from '../formats/text-printer';
import { Bytes } from '../tree/bytes';
import { checkDocument } from '../tree/check';
import { Document } from '../tree/document';
import { CBOR_VERSION, imageOf, load, save, TEXT_VERSION } from './saving';

/** That of Redis 8.8, the first to read CBOR. */
const CBOR_RDB_VERSION = 14;
/** What a `Document` takes in V8. */
const OBJECT_BYTES = 88;

export const JSON_TYPE: ExtensionType<Document, Document> = {
  name: 'ReJSON-RL',
  version: CBOR_VERSION,
  versionFor: (rdbVersion) => (rdbVersion === CBOR_RDB_VERSION ? CBOR_VERSION : TEXT_VERSION),
  save,
  image: imageOf,
  load,
  memory: () => OBJECT_BYTES,
  copy: (document) => Document.copyOf(document.root),
  describe: describeDocument,
  contents: (document) => ({ rawJSON: textOf(document) }),
  check: checkDocument,
  flat: { bytes: (document) => document.flat(), open: Document.over },
  blocks: {
    bytes: (document) => document.blockBytes,
    release: (document, budget) => document.release(budget),
    compact: (document, budget) => document.compact(budget),
  },
};

/** With every digit of a packed float, which JSON.GET shortens. */
function textOf({ root }: Document): Uint8Array {
  const printer = new TextPrinter(new Bytes(), undefined, true);
  printer.write(root);
  return printer.out.slice().toBytes();
}
