export { Crc64, crc64 } from './crc64';
export { LZF_MAX_EXPANSION, lzfCompress, lzfDecompress } from './lzf';
