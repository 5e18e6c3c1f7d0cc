export { type SaveOptions, saveRdb } from './keyspace-writer';
export { type LoadOptions, type LoadReport, loadRdb, RdbLoader } from './loader';
export { linkedPayloadOf, payloadOf } from './payload';
export { isSearchData } from './search-data';
export { SlicedSave } from './sliced-save';
