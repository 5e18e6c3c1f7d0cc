import { ALL_RESULTS, capture, createClosure, enter, leave } from './calls';
import { collectIfDue } from './collector';
import { spend } from './fuel';
import { Instruction, Op, operand, tableSize } from './instructions';
import { iterate, Turn } from './iteration';
import {
  addressOf,
  Closure,
  isNull,
  LuaString,
  Mark,
  Prototype,
  SHARED,
  Table,
  Thread,
  Type,
  Value,
} from './objects';
import { createTable, slotFor } from './tables';
import { join, NO_STRING } from './text';
import { luaF_close, luaH_getn, luaV_execute } from './vm';

const INSTRUCTION_SIZE = 4;
/** A table constructor stores its elements in batches of this many. */
const LIST_BATCH: u32 = 50;
/** A longer chain of nodes is left to Lua, whose loops burn fuel. */
const MAX_CHAIN = 16;

enum Stop {
  /** The stack may have moved, or a hook been set. */
  Disturbed,
  /** The next instruction is for Lua's interpreter. */
  Uncommon,
  Called,
  Returned,
  /** To a caller that takes as many results as there are. */
  ReturnedAll,
  Yielded,
}

const NIL = changetype<Value>(memory.data(16, 8));
const NO_VALUE = changetype<Value>(0);

/**
 * Runs Lua functions until `depth` of them have returned, or the thread yields. Two interpreters take turns. Ours runs
 * instructions in their common forms. Lua's own runs one instruction whenever there is more to it: a metamethod, a
 * conversion, an error, a stack to grow, a hook, or a look at the time.
 */
export function execute(thread: Thread, depth: i32): void {
  while (depth > 0) depth = runForAWhile(thread, depth);
}

/** V8 moves to optimised code only at a call, so a long loop comes back here now and then. */
function runForAWhile(thread: Thread, depth: i32): i32 {
  while (true) {
    const stop = inline.always(runFunction(thread));
    if (stop === Stop.Uncommon) return luaV_execute(thread, depth);
    if (stop === Stop.Called) depth++;
    else if (stop === Stop.Yielded || --depth === 0) return 0;
    else if (stop === Stop.Returned) thread.top = thread.frame.top;
  }
}

/** `NIL` if the table has no such key, and null if this cannot tell. */
function findName(table: Table, name: LuaString): Value {
  let node = table.home(name);
  for (let left = MAX_CHAIN; !node.holds(name); left--) {
    node = node.next;
    if (isNull(node)) return NIL;
    if (left === 0) return NO_VALUE;
  }
  return node.value;
}

/** As `findName`, for a key of any type. */
function find(table: Table, key: Value): Value {
  const name = key.string;
  if (key.type === Type.String) return inline.always(findName(table, name));
  return key.type === Type.Number ? table.element(key.number) : NO_VALUE;
}

/** What a table that is the `__index` of this metatable has under the key. Null if it has nothing, or is no table. */
function findInherited(metatable: Table, key: Value): Value {
  const parent = findName(metatable, SHARED.indexName);
  if (isNull(parent) || parent.type !== Type.Table) return NO_VALUE;
  const found = find(parent.table, key);
  return isNull(found) || found.type === Type.Nil ? NO_VALUE : found;
}

/** `table[key]`, or null if this cannot tell. */
function index(table: Table, key: Value): Value {
  const found = inline.always(find(table, key));
  if (isNull(found) || found.type !== Type.Nil || isNull(table.metatable)) return found;
  return findInherited(table.metatable, key);
}

function areNumbers(left: Value, right: Value): bool {
  return left.type === Type.Number && right.type === Type.Number;
}

/** Runs the current function, until it calls another of Lua's or returns, or more than an instruction must be seen to. */
function runFunction(thread: Thread): Stop {
  const closure = thread.frame.callee.closure;
  const prototype = closure.prototype;
  const constants = prototype.constants;
  // Only a call or a jump back can repeat instructions, so those pay for as many as they might.
  if (thread.nextInstruction === prototype.code && spend(prototype.instructionCount)) return Stop.Uncommon;
  while (thread.hookMask === 0) {
    const stop = inline.always(runInstructions(thread, closure, constants));
    if (stop !== Stop.Disturbed) return stop;
  }
  return Stop.Uncommon;
}

/** A test is followed by a jump, which it skips unless it has the wanted outcome. One forward is made at once. */
function afterTest(next: usize, isWanted: bool): usize {
  if (!isWanted) return next + INSTRUCTION_SIZE;
  const jump = load<Instruction>(next).jump;
  return jump < 0 ? next : next + (jump + 1) * INSTRUCTION_SIZE;
}

function runInstructions(thread: Thread, closure: Closure, constants: Value): Stop {
  const registers = thread.base;
  let next = thread.nextInstruction;
  while (true) {
    const instruction = load<Instruction>(next);
    const target = registers.plus(instruction.a);
    next += INSTRUCTION_SIZE;
    // A case that has done its instruction continues, and one that cannot breaks.
    switch (instruction.op) {
      case Op.Move: {
        target.copy(registers.plus(instruction.b));
        continue;
      }
      case Op.LoadConstant: {
        target.copy(constants.plus(instruction.wide));
        continue;
      }
      case Op.LoadBoolean: {
        target.set(Type.Boolean, instruction.b);
        if (instruction.c !== 0) next += INSTRUCTION_SIZE;
        continue;
      }
      case Op.LoadNil: {
        target.clearUpTo(registers.plus(instruction.b + 1));
        continue;
      }
      case Op.GetUpvalue: {
        target.copy(closure.upvalue(instruction.b).value);
        continue;
      }
      case Op.SetUpvalue: {
        const upvalue = closure.upvalue(instruction.b);
        if (upvalue.marks & Mark.Black && target.isWhite) break;
        upvalue.value.copy(target);
        continue;
      }
      case Op.GetGlobal: {
        const globals = closure.globals;
        const key = constants.plus(instruction.wide);
        const found = inline.always(index(globals, key));
        if (isNull(found)) break;
        target.copy(found);
        continue;
      }
      case Op.GetTable: {
        const source = registers.plus(instruction.b);
        if (source.type !== Type.Table) break;
        const table = source.table;
        const key = operand(instruction.c, registers, constants);
        const found = inline.always(index(table, key));
        if (isNull(found)) break;
        target.copy(found);
        continue;
      }
      case Op.Self: {
        const source = registers.plus(instruction.b);
        const key = operand(instruction.c, registers, constants);
        let found = NO_VALUE;
        if (source.type === Type.String) found = findInherited(SHARED.stringMetatable, key);
        else if (source.type === Type.Table) found = index(source.table, key);
        if (isNull(found)) break;
        target.plus(1).copy(source);
        target.copy(found);
        continue;
      }
      case Op.SetTable: {
        if (target.type !== Type.Table || target.table.marks & Mark.Frozen) break;
        const table = target.table;
        const key = operand(instruction.b, registers, constants);
        const value = operand(instruction.c, registers, constants);
        let slot = inline.always(find(table, key));
        const isNew = isNull(slot) || slot.type === Type.Nil;
        if (isNew && !isNull(table.metatable)) break;
        const needsKey = isNew && (isNull(slot) || key.type === Type.String);
        if (needsKey) {
          thread.nextInstruction = next;
          slot = slotFor(thread, table, key);
        }
        slot.copy(value);
        SHARED.noteStore(table, value);
        if (needsKey) return Stop.Disturbed;
        continue;
      }
      case Op.NewTable: {
        thread.nextInstruction = next;
        target.set(
          Type.Table,
          addressOf(createTable(thread, tableSize(instruction.b), tableSize(instruction.c))),
        );
        collectIfDue(thread);
        return Stop.Disturbed;
      }
      case Op.SetList: {
        const count = instruction.b;
        const start = (instruction.c - 1) * LIST_BATCH;
        if (count === 0 || instruction.c === 0 || target.type !== Type.Table) break;
        const table = target.table;
        if (start + count > table.arraySize || table.marks & Mark.Black) break;
        const elements = table.array.plus(start);
        for (let i: u32 = 0; i < count; i++) elements.plus(i).copy(target.plus(i + 1));
        continue;
      }
      case Op.Add: {
        const left = operand(instruction.b, registers, constants);
        const right = operand(instruction.c, registers, constants);
        if (!areNumbers(left, right)) break;
        target.setNumber(left.number + right.number);
        continue;
      }
      case Op.Subtract: {
        const left = operand(instruction.b, registers, constants);
        const right = operand(instruction.c, registers, constants);
        if (!areNumbers(left, right)) break;
        target.setNumber(left.number - right.number);
        continue;
      }
      case Op.Multiply: {
        const left = operand(instruction.b, registers, constants);
        const right = operand(instruction.c, registers, constants);
        if (!areNumbers(left, right)) break;
        target.setNumber(left.number * right.number);
        continue;
      }
      case Op.Divide: {
        const left = operand(instruction.b, registers, constants);
        const right = operand(instruction.c, registers, constants);
        if (!areNumbers(left, right)) break;
        target.setNumber(left.number / right.number);
        continue;
      }
      case Op.Modulo: {
        const left = operand(instruction.b, registers, constants);
        const right = operand(instruction.c, registers, constants);
        if (!areNumbers(left, right)) break;
        target.setNumber(left.number - floor(left.number / right.number) * right.number);
        continue;
      }
      case Op.Not: {
        target.set(Type.Boolean, <usize>!registers.plus(instruction.b).isTruthy);
        continue;
      }
      case Op.Length: {
        const source = registers.plus(instruction.b);
        if (source.type !== Type.String && source.type !== Type.Table) break;
        thread.nextInstruction = next;
        target.setNumber(source.type === Type.String ? <i32>source.string.length : luaH_getn(source.table));
        return Stop.Disturbed;
      }
      case Op.Concatenate: {
        thread.nextInstruction = next;
        const joined = join(
          thread,
          registers.plus(instruction.b),
          registers.plus(instruction.c + 1),
          NO_STRING,
        );
        if (isNull(joined)) break;
        target.setString(joined);
        collectIfDue(thread);
        return Stop.Disturbed;
      }

      case Op.Equal: {
        const left = operand(instruction.b, registers, constants);
        const right = operand(instruction.c, registers, constants);
        const type = left.type;
        let isEqual = type === right.type;
        if (isEqual && type === Type.Number) {
          isEqual = left.number === right.number;
        } else if (isEqual && type !== Type.Nil && left.word !== right.word) {
          if (type === Type.Table || type === Type.Userdata) break;
          isEqual = false;
        }
        next = afterTest(next, <u32>isEqual === instruction.a);
        continue;
      }
      case Op.Less: {
        const left = operand(instruction.b, registers, constants);
        const right = operand(instruction.c, registers, constants);
        if (!areNumbers(left, right)) break;
        next = afterTest(next, <u32>(left.number < right.number) === instruction.a);
        continue;
      }
      case Op.LessOrEqual: {
        const left = operand(instruction.b, registers, constants);
        const right = operand(instruction.c, registers, constants);
        if (!areNumbers(left, right)) break;
        next = afterTest(next, <u32>(left.number <= right.number) === instruction.a);
        continue;
      }
      case Op.Test: {
        next = afterTest(next, <u32>target.isTruthy === instruction.c);
        continue;
      }
      case Op.TestAndSet: {
        const source = registers.plus(instruction.b);
        const isWanted = <u32>source.isTruthy === instruction.c;
        if (isWanted) target.copy(source);
        next = afterTest(next, isWanted);
        continue;
      }

      case Op.Jump: {
        if (instruction.jump < 0 && spend(-instruction.jump)) break;
        next += instruction.jump * INSTRUCTION_SIZE;
        continue;
      }
      case Op.CountingSetup: {
        if (!areNumbers(target, target.plus(1)) || target.plus(2).type !== Type.Number) break;
        target.number -= target.plus(2).number;
        next += instruction.jump * INSTRUCTION_SIZE;
        continue;
      }
      case Op.CountingLoop: {
        if (spend(-instruction.jump)) break;
        const step = target.plus(2).number;
        const limit = target.plus(1).number;
        const counter = target.number + step;
        if (step > 0 ? counter <= limit : counter >= limit) {
          target.number = counter;
          target.plus(3).setNumber(counter);
          next += instruction.jump * INSTRUCTION_SIZE;
        }
        continue;
      }
      case Op.IteratorLoop: {
        const turn = instruction.c <= 2 ? iterate(target) : Turn.Unknown;
        if (turn === Turn.Unknown) break;
        if (turn === Turn.Ended) next += INSTRUCTION_SIZE;
        if (thread.hookMask === 0) continue;
        thread.nextInstruction = next;
        return Stop.Disturbed;
      }
      case Op.TailCall:
      case Op.Call: {
        if (target.type !== Type.Function) break;
        const callee = target.closure;
        const isTailCall = instruction.op === Op.TailCall;
        if (isTailCall && !callee.isC) break;
        const top = instruction.b === 0 ? thread.top : target.plus(instruction.b);
        const wanted = isTailCall ? ALL_RESULTS : instruction.c - 1;
        if (!inline.always(enter(thread, target, top, wanted, next))) break;
        if (!callee.isC) return Stop.Called;
        const count = call_indirect<i32>(callee.cFunction, thread);
        if (count < 0) return Stop.Yielded;
        const end = thread.top;
        const first = end.plus(-count);
        if (!inline.always(leave(thread, first, end))) thread.top = thread.frame.top;
        return Stop.Disturbed;
      }
      case Op.Return: {
        const end = instruction.b === 0 ? thread.top : target.plus(instruction.b - 1);
        const open = thread.openUpvalues;
        if (!isNull(open) && !open.value.isBelow(registers)) luaF_close(thread, registers);
        return inline.always(leave(thread, target, end)) ? Stop.ReturnedAll : Stop.Returned;
      }
      case Op.Closure: {
        thread.nextInstruction = next;
        const prototype = load<Prototype>(closure.prototype.children + instruction.wide * 4);
        const child = createClosure(thread, prototype, closure);
        // An instruction follows for each upvalue, to say where it comes from.
        for (let i: u32 = 0; i < prototype.upvalueCount; i++, next += INSTRUCTION_SIZE) {
          const source = load<Instruction>(next);
          const isLocal = source.op === Op.Move;
          child.setUpvalue(
            i,
            isLocal ? capture(thread, registers.plus(source.b)) : closure.upvalue(source.b),
          );
        }
        target.set(Type.Function, addressOf(child));
        thread.nextInstruction = next;
        collectIfDue(thread);
        return Stop.Disturbed;
      }
    }
    thread.nextInstruction = next - INSTRUCTION_SIZE;
    return Stop.Uncommon;
  }
}
