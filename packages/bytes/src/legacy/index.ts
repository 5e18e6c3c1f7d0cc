export { Ziplist } from './ziplist';
export { buildZiplist } from './ziplist-builder';
export { ZiplistCursor } from './ziplist-cursor';
export { describeZiplist, type ZiplistDescription } from './ziplist-describe';
export { validateZiplist } from './ziplist-validate';
export { readZipmap } from './zipmap';
