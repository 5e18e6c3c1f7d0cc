import { burn } from './fuel';
import { isNull, NO_NODES, Node, Table, Type, Value } from './objects';

/** The iterators of `ipairs` and `pairs`, by their indexes in the module's table of functions. */
const NEXT_ELEMENT: u32 = 7;
const NEXT_ENTRY: u32 = 9;

export enum Turn {
  Found,
  Ended,
  /** The iterator has to be called. */
  Unknown,
}

/**
 * Does what the iterator of a `for` would, if it is that of `ipairs` or `pairs`. From `loop`, the registers are:
 *
 *     | iterator | table | last key | key | value |
 */
export function iterate(loop: Value): Turn {
  if (loop.type !== Type.Function || !loop.closure.isC || loop.plus(1).type !== Type.Table)
    return Turn.Unknown;
  const code = loop.closure.cFunction;
  const table = loop.plus(1).table;
  const last = loop.plus(2);
  if (code === NEXT_ENTRY) return nextEntry(table, last);
  if (code !== NEXT_ELEMENT || last.type !== Type.Number) return Turn.Unknown;
  const position = trunc(last.number) + 1;
  const element = table.element(position);
  if (isNull(element)) return position > 0 && table.nodes === NO_NODES ? Turn.Ended : Turn.Unknown;
  if (element.type === Type.Nil) return Turn.Ended;
  last.setNumber(position);
  return found(last, element);
}

function found(key: Value, value: Value): Turn {
  key.plus(1).copy(key);
  key.plus(2).copy(value);
  return Turn.Found;
}

/** The array part comes first, and then the nodes in the order of their addresses. */
function nextEntry(table: Table, key: Value): Turn {
  let node: Node;
  if (key.type === Type.String) {
    for (node = table.home(key.string); !isNull(node) && !node.holds(key.string); node = node.next) burn(1);
    if (isNull(node)) return Turn.Unknown;
    node = node.plus(1);
  } else {
    if (key.type !== Type.Nil && (key.type !== Type.Number || isNull(table.element(key.number))))
      return Turn.Unknown;
    for (let i: u32 = key.type === Type.Nil ? 0 : <u32>key.number; i < table.arraySize; i++) {
      const element = table.array.plus(i);
      if (element.type !== Type.Nil) {
        key.setNumber(i + 1);
        return found(key, element);
      }
      burn(1);
    }
    node = table.nodes;
  }
  for (const end = table.nodes.plus(table.nodeCount); node !== end; node = node.plus(1)) {
    if (node.valueType !== Type.Nil) {
      key.copy(node.key);
      return found(key, node.value);
    }
    burn(1);
  }
  return Turn.Ended;
}
