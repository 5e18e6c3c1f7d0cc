import type { ExtensionType } from '@russet/keyspace';
import { describeDocument } from '../describe';
import { mapMembers, toPlain } from '../formats/plain';
import { checkDocument } from '../tree/check';
import { Document } from '../tree/document';
import { Kind } from '../tree/kinds';
import type { Node } from '../tree/node';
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
  contents: (document) => contentsOf(document.root),
  check: checkDocument,
  flat: { bytes: (document) => document.flat(), open: Document.over },
  blocks: {
    bytes: (document) => document.blockBytes,
    release: (document, budget) => document.release(budget),
    compact: (document, budget) => document.compact(budget),
  },
};

/** An object is a `Map`, which keeps the order of names that read as numbers. */
function contentsOf(node: Node): unknown {
  if (!node.isContainer) return toPlain(node);
  if (node.kind !== Kind.Object) return Array.from(mapMembers(node, contentsOf));
  return new Map(
    mapMembers(node, (member): [string, unknown] => [String(member.name()), contentsOf(member)]),
  );
}
