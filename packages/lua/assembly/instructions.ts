import { addressOf, Value } from './objects';

/** Lua 5.1's operations, in the order of their codes. */
export enum Op {
  Move,
  LoadConstant,
  LoadBoolean,
  LoadNil,
  GetUpvalue,
  GetGlobal,
  GetTable,
  SetGlobal,
  SetUpvalue,
  SetTable,
  NewTable,
  Self,
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Power,
  Negate,
  Not,
  Length,
  Concatenate,
  Jump,
  Equal,
  Less,
  LessOrEqual,
  Test,
  TestAndSet,
  Call,
  TailCall,
  Return,
  CountingLoop,
  CountingSetup,
  IteratorLoop,
  SetList,
  Close,
  Closure,
  Varargs,
}

/**
 *     | B: 9 | C: 9 | A: 8 | operation: 6 |
 *     |   wide: 18  | A: 8 | operation: 6 |
 *
 * An instance is the instruction itself, not an address.
 */
@unmanaged
export class Instruction {
  @inline get op(): Op {
    return <Op>(addressOf(this) & 63);
  }

  @inline get a(): u32 {
    return <u32>(addressOf(this) >> 6) & 255;
  }

  @inline get b(): u32 {
    return <u32>(addressOf(this) >> 23);
  }

  @inline get c(): u32 {
    return <u32>(addressOf(this) >> 14) & 511;
  }

  @inline get wide(): u32 {
    return <u32>(addressOf(this) >> 14);
  }

  /** In instructions. */
  @inline get jump(): i32 {
    return <i32>this.wide - 131071;
  }
}

/** A field that names a register, or with its top bit a constant. */
export function operand(field: u32, registers: Value, constants: Value): Value {
  return select<Value>(constants, registers, field & 256).plus(field & 255);
}

/** The size of a table, which the compiler writes as a small float: `eeeeexxx`. */
export function tableSize(field: u32): u32 {
  return field < 8 ? field : ((field & 7) | 8) << ((field >> 3) - 1);
}
