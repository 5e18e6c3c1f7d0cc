// Most objects die with the run that made them, so the sweep is most of the collector's work. Marking stays Lua's.

import { burn } from './fuel';
import { HEAP } from './heap';
import {
  addressOf,
  Closure,
  isNull,
  LuaObject,
  LuaString,
  Mark,
  NO_NODES,
  NODE_SIZE,
  Phase,
  SHARED,
  Table,
  Thread,
  Type,
  Upvalue,
  VALUE_SIZE,
} from './objects';
import { luaC_step, singlestep, sweeplist } from './vm';

/** Buckets or objects in one piece of work, and what Lua's pacing counts for each. */
const BATCH: u32 = 100;
const COST: u32 = 10;

/** Call it where all that is in use is on a stack. The stack may move. */
export function collectIfDue(thread: Thread): void {
  if (SHARED.totalBytes >= SHARED.threshold) luaC_step(thread);
}

/** Does one piece of work, and returns its cost. */
export function advance(thread: Thread): i32 {
  const before = SHARED.totalBytes;
  if (SHARED.phase === Phase.SweepingStrings) sweepStrings();
  else if (SHARED.phase === Phase.SweepingObjects && load<usize>(SHARED.nextLinkToSweep) !== 0)
    sweepObjects(thread);
  else return singlestep(thread);
  SHARED.liveBytes -= before - SHARED.totalBytes;
  burn(BATCH);
  return BATCH * COST;
}

/** If the object lives on, this readies it for the next cycle. */
function survives(object: LuaObject): bool {
  const marks = object.marks;
  const white = SHARED.currentWhite;
  if (((marks ^ Mark.Whites) & (white ^ Mark.Whites)) === 0) return false;
  object.marks = <u8>((marks & ~(Mark.Whites | Mark.Black)) | (white & Mark.Whites));
  return true;
}

function sweepStrings(): void {
  const buckets = SHARED.stringBuckets;
  const end = min(SHARED.nextBucketToSweep + BATCH, SHARED.bucketCount);
  for (let bucket = SHARED.nextBucketToSweep; bucket < end; bucket++) {
    let link = buckets + bucket * 4;
    for (let string = load<LuaString>(link); !isNull(string); string = load<LuaString>(link)) {
      if (survives(string)) {
        link = addressOf(string);
      } else {
        store<LuaObject>(link, string.next);
        SHARED.stringCount--;
        HEAP.release(addressOf(string), offsetof<LuaString>() + string.length + 1);
      }
    }
  }
  SHARED.nextBucketToSweep = end;
  if (end === SHARED.bucketCount) SHARED.phase = <u8>Phase.SweepingObjects;
}

function sweepObjects(thread: Thread): void {
  let link = SHARED.nextLinkToSweep;
  for (let left = BATCH; left > 0; left--) {
    const object = load<LuaObject>(link);
    if (isNull(object)) break;
    const size = sizeOf(object);
    if (size === 0) {
      link = sweeplist(thread, link, 1);
    } else if (survives(object)) {
      link = addressOf(object);
    } else {
      store<LuaObject>(link, object.next);
      if (object.type === Type.Table) releaseParts(changetype<Table>(object));
      HEAP.release(addressOf(object), size);
    }
  }
  SHARED.nextLinkToSweep = link;
}

/** 0 for the kinds that take more than freeing. */
function sizeOf(object: LuaObject): usize {
  const type = object.type;
  if (type === Type.Table) return offsetof<Table>();
  if (type === Type.Upvalue) return changetype<Upvalue>(object).isClosed ? offsetof<Upvalue>() : 0;
  const closure = changetype<Closure>(object);
  return type === Type.Function && !closure.isC ? offsetof<Closure>() + <usize>closure.upvalueCount * 4 : 0;
}

function releaseParts(table: Table): void {
  if (table.nodes !== NO_NODES) HEAP.release(addressOf(table.nodes), table.nodeCount * NODE_SIZE);
  if (table.arraySize > 0) HEAP.release(addressOf(table.array), table.arraySize * VALUE_SIZE);
}
