import type { ExtensionType } from '@russet/keyspace';
import { describeDocument } from '../describe';
import { exactText } from '../outline';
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
  contents: (document) => ({ rawJSON: exactText(document.root).toBytes() }),
  check: checkDocument,
  flat: { bytes: (document) => document.flat(), open: Document.over },
  blocks: {
    bytes: (document) => document.blockBytes,
    release: (document, budget) => document.release(budget),
    compact: (document, budget) => document.compact(budget),
  },
};
