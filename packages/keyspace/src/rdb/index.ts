export { payloadOf } from '../commands/dump';
export { type SaveOptions, saveRdb } from './keyspace-writer';
export { type LoadOptions, type LoadReport, loadRdb, RdbLoader } from './loader';
export { SlicedSave } from './sliced-save';
