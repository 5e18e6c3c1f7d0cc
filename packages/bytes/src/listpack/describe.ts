import { backlenSize, bodySizeAt, stringHeadSize } from './element';
import { headerCount, ListpackReader, listpackFirst, listpackSize } from './read';

export interface ListpackElementDescription {
  offset: number;
  /** `uint7` and `int13` lie wholly in the head. A string's number is the bits of its length. */
  kind: 'uint7' | 'int13' | 'int16' | 'int24' | 'int32' | 'int64' | 'string6' | 'string12' | 'string32';
  headSize: number;
  dataSize: number;
  backlenSize: number;
  /** One character per byte. */
  value: string;
}

export interface ListpackDescription {
  size: number;
  /** As in the header, where 65535 means "walk to find out". */
  count: number;
  elements: ListpackElementDescription[];
}

type Kinds = Record<number, ListpackElementDescription['kind']>;

const STRINGS_BY_HEAD_SIZE: Kinds = { 1: 'string6', 2: 'string12', 5: 'string32' };
const INTEGERS_BY_BODY_SIZE: Kinds = {
  1: 'uint7',
  2: 'int13',
  3: 'int16',
  4: 'int24',
  5: 'int32',
  9: 'int64',
};

/** The layout as plain data, with at most `limit` elements. */
export function describeListpack(bytes: Uint8Array, start = 0, limit = Infinity): ListpackDescription {
  const reader = new ListpackReader();
  const elements: ListpackElementDescription[] = [];
  for (
    let offset = listpackFirst(bytes, start);
    offset >= 0 && elements.length < limit;
    offset = reader.next
  ) {
    const body = bodySizeAt(bytes, start + offset);
    const stringHead = stringHeadSize(bytes[start + offset]);
    const headSize = stringHead || (body === 2 ? 2 : 1);
    elements.push({
      offset,
      kind: stringHead > 0 ? STRINGS_BY_HEAD_SIZE[stringHead] : INTEGERS_BY_BODY_SIZE[body],
      headSize,
      dataSize: body - headSize,
      backlenSize: backlenSize(body),
      value: reader.read(bytes, start, offset).latin1(),
    });
  }
  return { size: listpackSize(bytes, start), count: headerCount(bytes, start), elements };
}
