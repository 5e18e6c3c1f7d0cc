export { type SaveOptions, saveRdb } from './keyspace-writer';
export { type LoadOptions, type LoadReport, loadRdb, RdbLoader } from './loader';
export { linkedPayloadOf, payloadOf } from './payload';
export { SlicedSave } from './sliced-save';
