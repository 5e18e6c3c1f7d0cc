import type { Extension } from '@russet/keyspace';
import {
  ARRAPPEND,
  ARRINSERT,
  ARRPOP,
  ARRTRIM,
  NUMINCRBY,
  NUMMULTBY,
  NUMPOWBY,
  STRAPPEND,
  TOGGLE,
} from './editing';
import { ARRINDEX, ARRLEN, DEBUG, OBJKEYS, OBJLEN, STRLEN, TYPE } from './measuring';
import { GET, MGET, RESP } from './reading';
import { CLEAR, DEL, FORGET, MERGE, MSET, SET } from './setting';
import { JSON_TYPE } from './type';

export { JsonError } from '../errors';
export { exactText, forEachMatch, layoutOf, type RunLevel, runsAbove } from '../outline';
export type { Document as StoredDocument } from '../tree/document';
export type { Node as JsonNode } from '../tree/node';
export { JSON_TYPE };

/** Redis's JSON.* commands. */
export const json: Extension = {
  name: 'ReJSON',
  version: 80_800,
  types: [JSON_TYPE],
  commands: [
    SET,
    MSET,
    MERGE,
    DEL,
    FORGET,
    CLEAR,
    GET,
    MGET,
    RESP,
    TYPE,
    STRLEN,
    ARRLEN,
    OBJLEN,
    OBJKEYS,
    ARRINDEX,
    DEBUG,
    NUMINCRBY,
    NUMMULTBY,
    NUMPOWBY,
    TOGGLE,
    STRAPPEND,
    ARRAPPEND,
    ARRINSERT,
    ARRTRIM,
    ARRPOP,
  ],
};
