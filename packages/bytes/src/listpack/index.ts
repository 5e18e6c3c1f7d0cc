export * from './describe';
export type { ListpackValue } from './element';
export * from './listpack';
export {
  LISTPACK_EMPTY_SIZE,
  LISTPACK_HEADER_SIZE,
  ListpackReader,
  listpackCount,
  listpackEnd,
  listpackFind,
  listpackFirst,
  listpackInteger,
  listpackLast,
  listpackNext,
  listpackPrevious,
  listpackSeek,
  listpackSize,
  listpackSkip,
} from './read';
export * from './validate';
export * from './write';
